package dev.kneecap.formats.results;

import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.analysis.result.Trial;
import dev.kneecap.formats.tools.Series;
import dev.kneecap.formats.tools.ToolRun;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One run, and where it was found.
 *
 * @param saved the curve that it was part of, if Kneecap measured and judged it
 */
record Found(Path file, ToolRun run, @Nullable Sweep saved) {

    /** The runs of a curve that Kneecap saved. */
    static List<Found> of(Path file, Sweep saved) {
        var series =
                new Series(saved.name(), saved.curve().axis(), saved.curve().arrivals(), saved.setup());
        return saved.trials().stream()
                .map(trial -> new Found(
                        file,
                        new ToolRun(series, trial, false, null, saved.setup().server()),
                        saved))
                .toList();
    }

    Series series() {
        return run.series();
    }

    Trial trial() {
        return run.trial();
    }

    double load() {
        return trial().load();
    }

    Found in(Series other) {
        return new Found(file, new ToolRun(other, trial(), run.derived(), run.cap(), run.labels()), saved);
    }

    Found at(Series other, double load, Set<Caveat> caveats) {
        return new Found(file, run.at(other, load, caveats), saved);
    }

    static long loads(List<Found> runs) {
        return runs.stream().map(Found::load).distinct().count();
    }

    static List<Path> files(List<Found> runs) {
        return runs.stream().map(Found::file).distinct().toList();
    }

    static <K> List<List<Found>> split(List<Found> runs, Function<Found, K> key) {
        return List.copyOf(runs.stream()
                .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
                .values());
    }
}
