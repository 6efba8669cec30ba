package dev.kneecap.analysis.kernel;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The rows of one run.
 *
 * @param platform the JVM that they ran on, or the GPU
 */
public record KernelResults(String platform, List<KernelTiming> rows) {
    public static final Axis BATCH = new Axis("batch");

    /** A step gives each sequence one token, so its time is a time per token. */
    public static final Latency STEP_TIME = new Latency(Latency.Metric.TPOT, Latency.Statistic.TYPICAL);

    private static final int MIN_CURVE_POINTS = 3;

    public KernelResults {
        rows = List.copyOf(rows);
        Set<List<Object>> seen = new HashSet<>();
        rows.forEach(row -> BadInputException.require(
                seen.add(List.of(row.work(), row.implementation())), row.work().name() + " is in the results twice"));
    }

    public Optional<KernelTiming> find(KernelCase work, String implementation) {
        return rows.stream()
                .filter(row -> row.work().equals(work) && row.implementation().equals(implementation))
                .findFirst();
    }

    /** Those measured on this work's device, with as many threads. */
    public Optional<Ceilings> ceilings(KernelCase work) {
        return ceiling(KernelCase.BANDWIDTH, work)
                .flatMap(memory ->
                        ceiling(KernelCase.FMA, work).map(fma -> new Ceilings(memory.gbPerS(), fma.gflopPerS())));
    }

    private Optional<KernelTiming> ceiling(String kernel, KernelCase work) {
        return rows.stream()
                .filter(row -> row.work().kernel().equals(kernel)
                        && row.work().device().equals(work.device())
                        && row.work().threads() == work.threads())
                .findFirst();
    }

    /** NaN if the ceilings were not measured. */
    public double shareOfRoofline(KernelTiming row) {
        return ceilings(row.work()).map(ceilings -> ceilings.share(row)).orElse(Double.NaN);
    }

    /** How many times as fast as this baseline Kneecap's kernel was; NaN for any other row. */
    public double speedup(KernelTiming baseline) {
        return find(baseline.work(), KernelTiming.OURS)
                .filter(ours -> !ours.equals(baseline))
                .map(ours -> baseline.timeMs() / ours.timeMs())
                .orElse(Double.NaN);
    }

    /** Step time against tokens a second, for each kernel that was timed at three batch sizes or more. */
    public List<Curve> batchSweeps(Predicate<KernelTiming> wanted) {
        return rows.stream()
                .filter(wanted)
                .collect(Collectors.groupingBy(
                        row -> List.of(row.work().at(1, row.work().context()), row.implementation()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .stream()
                .filter(sweep -> sweep.size() >= MIN_CURVE_POINTS)
                .map(KernelResults::curve)
                .toList();
    }

    private static Curve curve(List<KernelTiming> sweep) {
        KernelTiming first = sweep.getFirst();
        String name = (first.isOurs() ? "" : first.implementation() + " ")
                + first.work().sweepName();
        List<OperatingPoint> points = sweep.stream()
                .map(row -> OperatingPoint.of(
                        row.work().batch(), row.work().batch() * 1e3 / row.timeMs(), STEP_TIME, row.timeMs()))
                .toList();
        return new Curve(name, BATCH, Origin.MEASURED, Origin.MEASURED, null, points);
    }
}
