package dev.kneecap.analysis.validation;

import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.load.Arrivals;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.metrics.Metrics;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Target;
import dev.kneecap.analysis.search.Knob;
import dev.kneecap.analysis.theory.ExactQueue;
import dev.kneecap.analysis.theory.QueueModel;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.DoubleSupplier;
import java.util.function.DoubleUnaryOperator;
import java.util.random.RandomGenerator;

/** Draws servers whose throughput and latency are formulas.  */
public final class Formulas {
    private static final double FAR = 10_000;
    private static final double OUTLIER_LOG_SIZE = 0.3;

    private Formulas() {}

    /** Any family but the simulated one. */
    public static KnownServer draw(Family family, RandomGenerator random) {
        double corner = logUniform(random, 8, 70);
        double reach = logUniform(random, 2, 6);
        return switch (family) {
            case CORNER -> closedLoop(family, streams -> Math.min(streams, corner), FAR, reach);
            case ROUNDED -> closedLoop(family, rounded(corner, random), FAR, reach);
            case BACKWARD -> closedLoop(family, backward(corner, random), FAR, reach);
            case NO_KNEE -> closedLoop(family, rising(random), reach * corner, 1);
            case QUEUE -> queue(corner, reach, random);
            case SIMULATED -> throw new IllegalArgumentException("a simulated server is no formula");
        };
    }

    private static DoubleUnaryOperator rounded(double corner, RandomGenerator random) {
        double sharpness = logUniform(random, 2, 8);
        return switch (random.nextInt(3)) {
            case 0 -> streams -> streams / Math.pow(1 + Math.pow(streams / corner, sharpness), 1 / sharpness);
            case 1 -> streams -> corner * Math.tanh(streams / corner);
            default -> streams -> -corner * Math.expm1(-streams / corner);
        };
    }

    private static DoubleUnaryOperator backward(double corner, RandomGenerator random) {
        double contention = random.nextDouble(0.05);
        double fall = random.nextDouble(0.1, 0.6);
        return random.nextBoolean()
                ? streams -> streams / (1 + contention * (streams - 1) + streams * (streams - 1) / (corner * corner))
                : streams -> streams <= corner ? streams : corner / (1 + fall * Math.log(streams / corner));
    }

    private static DoubleUnaryOperator rising(RandomGenerator random) {
        double exponent = random.nextBoolean() ? 1 : random.nextDouble(0.4, 1);
        return streams -> Math.pow(streams, exponent);
    }

    private static KnownServer queue(double scale, double reach, RandomGenerator random) {
        int kind = random.nextInt(3);
        int servers = kind == 0 ? random.nextInt(1, 9) : 1;
        var queue = new QueueModel(
                servers,
                scale / servers,
                kind == 1 ? QueueModel.Service.DETERMINISTIC : QueueModel.Service.EXPONENTIAL,
                kind == 1 ? 0 : 1,
                QueueModel.UNBOUNDED,
                kind == 2 ? 1 : 0);
        return kind == 2
                ? server(Family.QUEUE, Knob.STREAMS, new ExactQueue(queue), 20 * scale, reach)
                : server(
                        Family.QUEUE,
                        new Knob(Arrivals.POISSON, Load.NO_CAP),
                        new ExactQueue(queue),
                        2 * scale,
                        Math.sqrt(reach));
    }

    private static KnownServer closedLoop(Family family, DoubleUnaryOperator throughput, double farLoad, double reach) {
        Target exact = plan -> {
            double streams = plan.load().value();
            double served = throughput.applyAsDouble(streams);
            return Measurement.ofFigures(plan, Origin.EXACT, Metrics.ofMeans(served, streams / served), Set.of());
        };
        return server(family, Knob.STREAMS, exact, farLoad, reach);
    }

    private static KnownServer server(Family family, Knob knob, Target exact, double farLoad, double reach) {
        KnownServer.Noisy noisy = (conditions, seed) -> {
            var random = new SplittableRandom(seed);
            DoubleSupplier factor = () -> Math.exp(conditions.noise() * random.nextGaussian()
                    + (random.nextDouble() < conditions.outlierShare()
                            ? random.nextBoolean() ? OUTLIER_LOG_SIZE : -OUTLIER_LOG_SIZE
                            : 0));
            return plan -> {
                Measurement point = exact.measure(plan);
                double latencySeconds =
                        Objects.requireNonNull(point.metrics().latenciesMs().get(KnownServer.LATENCY)) / 1000;
                Metrics metrics = Metrics.ofMeans(
                        point.metrics().throughput() * factor.getAsDouble(), latencySeconds * factor.getAsDouble());
                return Measurement.ofFigures(
                        plan, Origin.SIMULATED, metrics.withNoise(conditions.noise()), point.caveats());
            };
        };
        return new KnownServer(
                family,
                knob,
                noisy,
                load -> exact.measure(PointPlan.of(knob.at(load))).operatingPoint(),
                farLoad,
                reach);
    }

    public static double logUniform(RandomGenerator random, double low, double high) {
        return low * Math.pow(high / low, random.nextDouble());
    }
}
