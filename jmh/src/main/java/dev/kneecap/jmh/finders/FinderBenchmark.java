package dev.kneecap.jmh.finders;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.curve.Tradeoff;
import dev.kneecap.analysis.curve.Wall;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.knee.PowerKnee;
import dev.kneecap.analysis.knee.SaturationKnee;
import dev.kneecap.analysis.knee.SegmentedKnee;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The time to read one curve: a closed loop with a corner at a third of its range, and 3% noise. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 3, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 4, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Fork(1)
@SuppressWarnings("NullAway.Init")
public class FinderBenchmark {
    private static final List<Slo> SLOS = List.of(Slo.parse("ttft=200ms"));

    @Param({"10", "100"})
    public int points;

    private double[] loads;
    private double[] throughputs;
    private Curve curve;
    private Tradeoff tradeoff;

    @Setup
    public void makeCurve() {
        Random random = new Random(1);
        loads = IntStream.rangeClosed(1, points).asDoubleStream().toArray();
        throughputs = Arrays.stream(loads)
                .map(load -> 10 * Math.min(load, points / 3.0) * random.nextGaussian(1, 0.03))
                .toArray();
        List<OperatingPoint> measured = IntStream.range(0, points)
                .mapToObj(i ->
                        OperatingPoint.of(loads[i], throughputs[i], Latency.DEFAULT, 1000 * loads[i] / throughputs[i]))
                .toList();
        curve = new Curve("corner", Axis.CONCURRENCY, Origin.SIMULATED, Origin.SIMULATED, null, measured);
        tradeoff = Objects.requireNonNull(Tradeoff.of(curve, Latency.DEFAULT).value());
    }

    @Benchmark
    public PowerKnee power() {
        return PowerKnee.find(curve, tradeoff);
    }

    @Benchmark
    public SegmentedKnee segmented() {
        return SegmentedKnee.fit(loads, throughputs);
    }

    @Benchmark
    public SaturationKnee wallAndSaturation() {
        return SaturationKnee.find(curve, Wall.of(curve));
    }

    @Benchmark
    public Findings allFindings() {
        return Findings.of(curve, Latency.DEFAULT, SLOS);
    }
}
