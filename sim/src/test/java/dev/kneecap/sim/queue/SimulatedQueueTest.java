package dev.kneecap.sim.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.metrics.Metrics;
import dev.kneecap.analysis.point.Phase;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Timing;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.analysis.theory.ExactQueue;
import dev.kneecap.analysis.theory.QueueModel;
import dev.kneecap.sim.clock.Simulation;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class SimulatedQueueTest {
    private static final int REPLICATIONS = 10;
    private static final int ANY = QueueModel.UNBOUNDED;

    record Case(QueueModel queue, Load load) {}

    static List<Case> closedForms() {
        return List.of(
                new Case(QueueModel.exponential(1, 10), Load.Rate.poisson(7)),
                new Case(QueueModel.exponential(20, 2), Load.Rate.poisson(34)),
                new Case(new QueueModel(1, 10, QueueModel.Service.EXPONENTIAL, 1, 5, 0), Load.Rate.poisson(12)),
                new Case(new QueueModel(1, 10, QueueModel.Service.DETERMINISTIC, 0, ANY, 0), Load.Rate.poisson(6)),
                new Case(new QueueModel(1, 10, QueueModel.Service.GAMMA, 0.5, ANY, 0), Load.Rate.poisson(6)),
                new Case(new QueueModel(1, 10, QueueModel.Service.LOGNORMAL, 1.2, ANY, 0), Load.Rate.poisson(5)),
                new Case(new QueueModel(2, 10, QueueModel.Service.EXPONENTIAL, 1, ANY, 1), new Load.Concurrent(20)));
    }

    @ParameterizedTest
    @MethodSource("closedForms")
    void simulatedMeansHoldTheClosedFormInTheirInterval(Case known) {
        var latencyMs = new SummaryStatistics();
        var throughput = new SummaryStatistics();
        var mean = new Latency(Latency.Metric.E2E, Latency.Statistic.MEAN);
        for (int seed = 0; seed < REPLICATIONS; seed++) {
            PointPlan plan = Simulation.sized(PointPlan.of(known.load()).withSeed(seed), 40_000);
            Metrics metrics = new SimulatedQueue(known.queue(), Watcher.NONE)
                    .measure(plan)
                    .metrics();
            latencyMs.addValue(metrics.latenciesMs().get(mean));
            throughput.addValue(metrics.throughput());
        }
        Metrics exact = new ExactQueue(known.queue())
                .measure(PointPlan.of(known.load()))
                .metrics();

        assertInInterval(latencyMs, exact.latenciesMs().get(mean));
        assertInInterval(throughput, exact.throughput());
    }

    /** At 99%, since the class checks fourteen intervals. */
    private static void assertInInterval(SummaryStatistics means, double exact) {
        double halfWidth = new TDistribution(REPLICATIONS - 1).inverseCumulativeProbability(0.995)
                * means.getStandardDeviation()
                / Math.sqrt(REPLICATIONS);
        assertThat(means.getMean()).isCloseTo(exact, within(halfWidth));
        assertThat(halfWidth).isLessThan(0.05 * exact);
    }

    @Property(seed = "3", tries = 60)
    void answeringAheadEqualsWaitingForEachDeparture(@ForAll long seed) {
        var random = new SplittableRandom(seed);
        Rule size = random.nextBoolean()
                ? new Rule.MaxRequests(random.nextInt(10, 500))
                : new Rule.MaxDuration(random.nextDouble(10, 500));
        Timing timing = random.nextBoolean() ? Timing.NONE : new Timing(0, Phase.of(0.2), Phase.of(0.1));
        PointPlan plan = PointPlan.of(Load.Rate.poisson(random.nextDouble(0.1, 2)), size)
                .with(timing)
                .withSeed(seed);
        // A capacity that is never reached changes nothing, but turns the short cut off.
        var bounded = new QueueModel(1, 1, QueueModel.Service.EXPONENTIAL, 1, 1_000_000, 0);

        assertThat(new SimulatedQueue(QueueModel.exponential(1, 1), Watcher.NONE).measure(plan))
                .isEqualTo(new SimulatedQueue(bounded, Watcher.NONE).measure(plan));
    }

    @Test
    void theSameSeedGivesTheSameMeasurement() {
        var queue = new SimulatedQueue(QueueModel.exponential(3, 1), Watcher.NONE);
        PointPlan plan = PointPlan.of(Load.Rate.poisson(2), new Rule.MaxRequests(1000));

        assertThat(queue.measure(plan)).isEqualTo(queue.measure(plan));
        assertThat(queue.measure(plan.withSeed(43)).metrics())
                .isNotEqualTo(queue.measure(plan).metrics());
    }

    @ParameterizedTest
    @CsvSource({"0.5, true", "0.9, true", "1.05, false", "3, false"})
    void onlyARateBelowTheServiceRateIsSustained(double utilisation, boolean sustained) {
        var queue = new SimulatedQueue(QueueModel.exponential(1, 1), Watcher.NONE);
        for (int seed = 0; seed < 10; seed++) {
            PointPlan plan = PointPlan.of(Load.Rate.poisson(utilisation), new Rule.MaxDuration(20_000))
                    .withSeed(seed);
            assertThat(queue.measure(plan).caveats().isEmpty()).isEqualTo(sustained);
        }
    }
}
