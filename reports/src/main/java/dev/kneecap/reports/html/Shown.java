package dev.kneecap.reports.html;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.reports.words.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One sweep as a chart shows it.
 *
 * @param look the number of its colour and shape
 * @param name empty where it is the only sweep, and needs none
 */
record Shown(Sweep sweep, Findings findings, int look, String name) {

    Curve curve() {
        return sweep.curve();
    }

    Shown under(Latency latency) {
        return latency.equals(findings.askedLatency()) ? this : new Shown(sweep, findings.under(latency), look, name);
    }

    /** The name of one of its lines. */
    String named(String line) {
        return name.isEmpty() || line.isEmpty() ? name + line : name + ": " + line;
    }

    /** The lines of a tip, under the point's load. */
    String tip(double load, Stream<String> lines) {
        return Stream.concat(Stream.of(Words.load(curve().axis(), load), Words.printable(name)), lines)
                .filter(line -> !line.isEmpty())
                .collect(Collectors.joining("\n"));
    }

    String tip(double load, String line) {
        return tip(load, Stream.of(line));
    }

    static String throughput(OperatingPoint point) {
        Double error = point.throughputError();
        Double tokens = point.throughput();
        return tokens == null
                ? ""
                : Words.throughput(tokens) + (error == null ? "" : ", standard error " + Words.number(error));
    }

    static String latency(OperatingPoint point, Latency latency) {
        Double ms = point.latenciesMs().get(latency);
        return ms == null
                ? ""
                : Words.latency(latency) + " " + Words.duration(ms)
                        + (point.unsupported().contains(latency) ? " (too few requests)" : "");
    }

    static Stream<String> caveats(OperatingPoint point) {
        return point.caveats().stream().sorted().map(Caveat::description);
    }

    /** Sweeps that can share a chart against load. */
    static List<List<Shown>> byAxis(List<Shown> sweeps) {
        return List.copyOf(sweeps.stream()
                .collect(Collectors.groupingBy(each -> each.curve().axis(), LinkedHashMap::new, Collectors.toList()))
                .values());
    }

    static String axisTitle(List<Shown> sweeps) {
        Axis axis = sweeps.getFirst().curve().axis();
        return axis.equals(Axis.RATE)
                ? "Offered requests/s"
                : axis.equals(Axis.BURST) ? "Requests in the burst" : axis.name();
    }
}
