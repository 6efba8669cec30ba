package dev.kneecap.formats.findings;

import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Position;
import dev.kneecap.analysis.curve.Segment;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.findings.JudgedPoint;
import dev.kneecap.formats.out.CsvText;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One row for each point, with its verdict and the price of the step that led to it. */
public final class FindingsCsv {
    private static final List<String> HEADER = List.of(
            "curve",
            "axis",
            "origin",
            "throughput_origin",
            "latency",
            "load",
            "throughput",
            "requests_per_s",
            "latency_ms",
            "power",
            "verdict",
            "dominated_by",
            "d_throughput",
            "d_latency_ms",
            "price",
            "free",
            "preemptions",
            "caveats");

    private FindingsCsv() {}

    public static void write(List<Findings> findings, OutputStream out) {
        List<List<? extends @Nullable Object>> rows = new ArrayList<>();
        rows.add(HEADER);
        findings.forEach(each -> each.points().forEach(point -> rows.add(row(each, point))));
        CsvText.write(rows, out);
    }

    private static List<@Nullable Object> row(Findings findings, JudgedPoint judged) {
        Curve curve = findings.curve();
        OperatingPoint point = judged.point();
        Position dominator = judged.dominatedBy();
        Segment step = judged.step();
        return Arrays.<@Nullable Object>asList(
                curve.name(),
                curve.axis().name(),
                curve.origin().key(),
                curve.throughputOrigin().key(),
                findings.shownLatency().key(),
                point.load(),
                point.throughput(),
                point.requestsPerSecond(),
                judged.latencyMs(),
                judged.power(),
                judged.verdict(),
                dominator == null ? null : dominator.load(),
                step == null ? null : step.throughputGain(),
                step == null ? null : step.latencyCostMs(),
                step == null || Double.isNaN(step.price()) ? null : step.price(),
                step == null ? null : step.isFree(),
                point.preemptions(),
                point.caveats().stream().sorted().map(Caveat::key).collect(Collectors.joining("+")));
    }
}
