package dev.kneecap.formats.results;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.result.Lengths;
import dev.kneecap.analysis.result.Repeats;
import dev.kneecap.analysis.result.Setup;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.analysis.result.TimingNoise;
import dev.kneecap.analysis.result.Trial;
import dev.kneecap.formats.sweep.ServedRates;
import dev.kneecap.formats.tools.Series;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Sorts runs into curves, so that no curve mixes workloads or servers. docs/files.md gives the rules. */
final class Grouping {
    /** Repeats whose throughputs differ by more than this factor were not run alike. */
    private static final double NOT_ALIKE = 1.25;

    private final ReadOptions options;
    private final Notes notes;
    private final List<Names.Placed> sweeps = new ArrayList<>();
    /** Runs that make no curve, and why. They are a fault only if there is nothing else. */
    private final Map<List<Path>, String> unplaced = new LinkedHashMap<>();

    Grouping(ReadOptions options, Notes notes) {
        this.options = options;
        this.notes = notes;
    }

    List<Names.Placed> sweeps(List<ResultFile> files) {
        List<Found> pool = new ArrayList<>();
        for (ResultFile file : files) {
            List<Found> runs = new ArrayList<>();
            file.runs().forEach(run -> runs.add(new Found(file.path(), run, null)));
            for (Sweep sweep : file.sweeps()) {
                boolean part = sweep.curve().points().size() == 1 || options.merge() || options.loadFrom() != null;
                if (file.saved() && part && !sweep.setup().equals(Setup.UNKNOWN)) {
                    runs.addAll(Found.of(file.path(), sweep));
                } else {
                    sweeps.add(new Names.Placed(sweep, List.of(file.path())));
                }
            }
            List<Found> placed = runs.stream()
                    .map(new Loads(options)::labelled)
                    .map(this::withoutIdleLabels)
                    .toList();
            if (!options.merge() && Found.loads(placed) > 1) {
                addCurves(placed);
            } else {
                pool.addAll(placed);
            }
        }
        addCurves(pool);
        unplaced.forEach((paths, why) -> {
            BadInputException.require(!sweeps.isEmpty(), Notes.named(paths) + ": " + why);
            notes.add("left out: " + why, paths);
        });
        Map<Path, Integer> order = new HashMap<>();
        files.forEach(file -> order.put(file.path(), order.size()));
        return sweeps.stream()
                .sorted(Comparator.comparingInt(
                        placed -> order.getOrDefault(placed.files().getFirst(), 0)))
                .toList();
    }

    private Found withoutIdleLabels(Found found) {
        Series old = found.series();
        Map<String, String> server = new HashMap<>(old.setup().server());
        server.entrySet()
                .removeIf(label -> options.merge()
                        ? !List.of("tool", "model").contains(label.getKey())
                        : PathNumbers.saysNothing(label.getKey(), label.getValue(), found));
        return found.in(new Series(
                old.name(),
                old.axis(),
                old.arrivals(),
                new Setup(server, old.setup().workload())));
    }

    private void addCurves(List<Found> runs) {
        // A copy of a run is not a repeat: it would make the noise look smaller.
        List<Found> distinct = Found.split(runs, each -> List.of(each.series(), each.trial())).stream()
                .map(List::getFirst)
                .toList();
        for (List<Found> ofSeries : Found.split(Loads.withUnthrottledJoined(distinct), Found::series)) {
            for (List<Found> ofWorkload : byLengths(ofSeries)) {
                byFamily(Loads.byCapIfThatWasSwept(ofWorkload)).forEach(this::addCurve);
            }
        }
    }

    private static List<List<Found>> byLengths(List<Found> runs) {
        if (runs.getFirst().series().setup().describesItsData()) {
            return List.of(runs);
        }
        List<List<Found>> workloads = new ArrayList<>();
        for (Found found : runs) {
            Lengths lengths = found.trial().lengths();
            workloads.stream()
                    .filter(others -> Stream.of(others.getFirst(), others.getLast())
                            .allMatch(other -> other.trial().lengths().resembles(lengths)))
                    .findFirst()
                    .ifPresentOrElse(others -> others.add(found), () -> workloads.add(new ArrayList<>(List.of(found))));
        }
        return workloads;
    }

    /** Most tools do not record the server, so folders such as {@code h100/} and {@code a100/} are all that tells. */
    private List<List<Found>> byFamily(List<Found> runs) {
        return Stream.of(PathNumbers.families(runs), PathNumbers.folders(runs))
                .filter(parts -> !options.merge()
                        && parts.stream().filter(part -> Found.loads(part) > 1).count() > 1)
                .findFirst()
                .orElse(List.of(runs));
    }

    private void addCurve(List<Found> runs) {
        List<Path> files = Found.files(runs);
        Axis axis = runs.getFirst().series().axis();
        boolean unnamed = axis.equals(Axis.UNNAMED);
        Map<Path, Double> inPaths =
                Found.loads(runs) == 1 && !options.merge() ? PathNumbers.theOneThatVaries(files) : Map.of();
        Axis named = options.axis();
        if (!inPaths.isEmpty() && named != null && (unnamed || named.isServerSetting())) {
            add(runs.stream()
                    .map(each -> Loads.moved(each, named, "", inPaths.getOrDefault(each.file(), 0.0)))
                    .toList());
        } else if (unnamed) {
            unplaced.put(
                    files,
                    "the load is not in the file; give the JSON of the same run, or take it from the path,"
                            + " as in --axis concurrency --load-from 'concurrency{}'");
        } else if (!inPaths.isEmpty() && !countsUp(inPaths.values())) {
            unplaced.put(
                    files,
                    "these runs have the same load, and the setting that was swept is only in their names; name"
                            + " it, as in --axis max_num_seqs, or add --merge if they are repeats");
        } else if (options.merge() || Found.split(runs, Found::load).stream().allMatch(Grouping::couldBeRepeats)) {
            add(runs);
        } else {
            notes.add(
                    "runs at one load differ too much to be repeats, so they are kept apart; --merge averages them",
                    files);
            PathNumbers.families(runs).forEach(this::add);
        }
    }

    /** As copies are numbered: 1, 2, 3. */
    private static boolean countsUp(Collection<Double> numbers) {
        double least = Collections.min(numbers);
        return least <= 1 && Collections.max(numbers) == least + numbers.size() - 1;
    }

    private static boolean couldBeRepeats(List<Found> atOneLoad) {
        DoubleSummaryStatistics throughputs = atOneLoad.stream()
                .flatMap(each -> Stream.ofNullable(each.trial().point().throughput()))
                .mapToDouble(Double::doubleValue)
                .summaryStatistics();
        return throughputs.getMax() <= NOT_ALIKE * throughputs.getMin()
                || PathNumbers.families(atOneLoad).size() == 1;
    }

    private void add(List<Found> runs) {
        Found first = runs.getFirst();
        Series series = first.series();
        Sweep saved = first.saved();
        List<Trial> trials = runs.stream().map(Found::trial).toList();
        if (series.axis().equals(Axis.RATE) && saved == null) {
            trials = ServedRates.judged(trials, !"constant".equals(series.arrivals()));
        }
        List<Path> repeated = Found.split(runs, Found::load).stream()
                .filter(repeats -> Found.files(repeats).size() > 1)
                .flatMap(repeats -> Found.files(repeats).stream())
                .toList();
        if (!repeated.isEmpty()) {
            notes.add("taken as repeats where their loads match, and averaged", repeated);
        }
        Origin origin = saved == null ? Origin.MEASURED : saved.curve().origin();
        Origin throughputOrigin = runs.stream().anyMatch(each -> each.run().derived())
                ? Origin.DERIVED
                : saved == null ? origin : saved.curve().throughputOrigin();
        List<Path> files = Found.files(runs);
        String name = series.name().isEmpty() ? Names.ofFiles(files) : series.name();
        var curve =
                new Curve(name, series.axis(), origin, throughputOrigin, series.arrivals(), Repeats.averaged(trials));
        boolean oneCommand = saved != null
                && runs.stream()
                        .allMatch(each -> each.saved() != null
                                && Objects.equals(each.saved().command(), saved.command()));
        TimingNoise noisiest = runs.stream()
                .flatMap(each -> Stream.ofNullable(each.saved()))
                .flatMap(each -> Stream.ofNullable(each.setup().timings()))
                .max(Comparator.comparingDouble(TimingNoise::error))
                .orElse(null);
        sweeps.add(new Names.Placed(
                new Sweep(
                        curve,
                        new Setup(series.setup().server(), series.setup().workload(), noisiest),
                        trials,
                        oneCommand && saved != null ? saved.command() : null,
                        saved == null ? List.of() : saved.slos()),
                files));
    }
}
