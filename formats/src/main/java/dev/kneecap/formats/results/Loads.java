package dev.kneecap.formats.results;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.result.Setup;
import dev.kneecap.analysis.result.Trial;
import dev.kneecap.formats.sweep.ServedRates;
import dev.kneecap.formats.sweep.SweepTable;
import dev.kneecap.formats.table.Header;
import dev.kneecap.formats.table.Row;
import dev.kneecap.formats.tools.Series;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Puts runs on the axis that was swept, where that is not the one that their tool recorded. */
final class Loads {
    private final ReadOptions options;

    Loads(ReadOptions options) {
        this.options = options;
    }

    /** The run at the value of the label or the part of its path that the user named, if any. */
    Found labelled(Found found) {
        Axis named = options.axis();
        String from = options.loadFrom();
        if (from != null && from.contains("{")) {
            if (named == null) {
                throw new BadInputException("--load-from with a pattern needs --axis, to say what the number is");
            }
            return moved(found, named, "", PathNumbers.matching(from, found.file()));
        }
        String label = from != null ? from : named != null && named.isServerSetting() ? named.name() : "";
        Optional<String> key = found.run().labels().keySet().stream()
                .filter(each -> !label.isEmpty() && Header.key(each).equals(Header.key(label)))
                .findFirst();
        BadInputException.require(
                from == null || key.isPresent(),
                found.file() + ": it has no label " + Row.quote(label)
                        + "; for a number in its path, write a pattern such as 'seqs{}'");
        return key.map(each -> moved(found, named == null ? SweepTable.axis(each) : named, each, value(found, each)))
                .orElse(found);
    }

    private static double value(Found found, String label) {
        String text = found.run().labels().getOrDefault(label, "");
        BadInputException.require(
                text.matches("\\d{1,15}(\\.\\d+)?"),
                found.file() + ": its label " + Row.quote(label) + " is " + Row.quote(text)
                        + ", which is not a number");
        return Double.parseDouble(text);
    }

    /** The load that the tool recorded becomes part of the workload, under which the setting was swept. */
    static Found moved(Found found, Axis axis, String label, double value) {
        Series old = found.series();
        BadInputException.require(value > 0 || axis.isServerSetting(), found.file() + ": a load must be above zero");
        Map<String, String> server = new HashMap<>(old.setup().server());
        Map<String, String> workload = new HashMap<>(old.setup().workload());
        server.remove(label);
        if (axis.isServerSetting() && !old.axis().equals(axis) && !old.axis().equals(Axis.UNNAMED)) {
            workload.put(old.axis().name(), Setup.loadText(found.load()));
        }
        var series = new Series(
                old.axis().equals(axis) ? old.name() : "", axis, old.arrivals(), new Setup(server, workload));
        Trial judged = old.axis().equals(Axis.RATE) && axis.isServerSetting() && found.saved() == null
                ? ServedRates.judged(List.of(found.trial()), false).getFirst()
                : found.trial();
        return found.at(series, value, judged.point().caveats());
    }

    /** Some scripts fix a high rate and sweep the cap on requests in flight, which makes a closed loop. */
    static List<Found> byCapIfThatWasSwept(List<Found> runs) {
        boolean swept = runs.stream().allMatch(each -> each.run().cap() != null)
                && Found.loads(runs) == 1
                && runs.stream().map(each -> each.run().cap()).distinct().count() > 1;
        if (!swept) {
            return runs;
        }
        Series old = runs.getFirst().series();
        Map<String, String> workload = new HashMap<>(old.setup().workload());
        workload.put(Axis.RATE.name(), Setup.loadText(runs.getFirst().load()));
        var series = new Series(
                old.name(), Axis.CONCURRENCY, null, new Setup(old.setup().server(), workload));
        return runs.stream()
                .map(each -> {
                    // Where the cap was not reached, it is the rate that held the load down.
                    Set<Caveat> caveats = new HashSet<>(each.trial().point().caveats());
                    if (!caveats.remove(Caveat.CLIENT_LIMITED)) {
                        caveats.add(Caveat.CLIENT_LIMITED);
                    }
                    return each.at(series, Objects.requireNonNull(each.run().cap()), caveats);
                })
                .toList();
    }

    /** An unthrottled run, or a burst of one size, is the top of the sweep that has its setup. */
    static List<Found> withUnthrottledJoined(List<Found> runs) {
        List<Found> joined = new ArrayList<>();
        for (List<Found> ofSetup : Found.split(
                runs, each -> List.of(each.series().name(), each.series().setup()))) {
            List<Found> bursts = ofSetup.stream()
                    .filter(each -> each.series().axis().equals(Axis.BURST))
                    .toList();
            Optional<Series> swept = ofSetup.stream()
                    .filter(each -> each.series().axis().equals(Axis.RATE) && Double.isFinite(each.load()))
                    .map(Found::series)
                    .findFirst();
            boolean oneSize = Found.loads(bursts) == 1;
            for (Found each : ofSetup) {
                boolean unthrottled = Double.isInfinite(each.load())
                        || (oneSize && each.series().axis().equals(Axis.BURST));
                joined.add(
                        unthrottled && swept.isPresent()
                                ? each.at(
                                        swept.get(),
                                        Double.POSITIVE_INFINITY,
                                        each.trial().point().caveats())
                                : each);
            }
        }
        return joined;
    }
}
