package dev.kneecap.reports.console;

import dev.kneecap.analysis.curve.Capacity;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.reports.words.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One line for each of many curves. */
final class Overview {
    private static final String NONE = "-";

    private Overview() {}

    static String render(List<Findings> all) {
        long walls = all.stream().filter(findings -> findings.wall().found()).count();
        long bracketed =
                all.stream().filter(findings -> findings.power().bracketed()).count();
        String table = new TextTable<Findings>()
                .left("sweep", findings -> Words.printable(findings.curve().name()))
                .left(
                        "axis",
                        findings -> Words.printable(findings.curve().axis().name()))
                .right("capacity", Overview::capacity)
                .right("saturation", Overview::saturation)
                .right("power knee", Overview::power)
                .left("for", findings -> Words.latency(findings.shownLatency()))
                .right("segmented", findings -> figure("", findings.segmented().knee()))
                .right("peak tokens/s", Overview::peak)
                .left("origin", findings -> findings.curve().throughputOrigin().key())
                .render(all);
        return all.size() + " sweeps: " + walls + " found the wall, and " + bracketed + " bracket their power knee.\n\n"
                + table + "\n"
                + "Knees and capacity are loads on each sweep's own axis. >= and <= mark an answer that lies beyond\n"
                + "the sweep, and - one that the data cannot give. To see one sweep in full, add --sweep NAME.\n";
    }

    private static String capacity(Findings findings) {
        Capacity capacity = findings.capacity().value();
        if (capacity == null) {
            return findings.slos().isEmpty() ? "" : NONE;
        }
        return figure(capacity.atLeast() ? ">=" : "", capacity.load());
    }

    private static String saturation(Findings findings) {
        return figure(
                Words.bound(findings.saturation().status()),
                findings.saturation().knee());
    }

    private static String power(Findings findings) {
        return figure(Words.bound(findings.power().bound()), findings.power().knee());
    }

    private static String peak(Findings findings) {
        OperatingPoint peak = findings.peak().value();
        return figure("", peak == null ? null : peak.throughput());
    }

    private static String figure(String bound, @Nullable Double value) {
        return value == null ? NONE : bound + Words.number(value);
    }
}
