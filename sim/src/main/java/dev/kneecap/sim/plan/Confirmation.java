package dev.kneecap.sim.plan;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.plan.Ceiling;
import dev.kneecap.analysis.plan.Demand;
import dev.kneecap.analysis.plan.Offer;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.ServerStats;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A second look at a promising candidate: its replicas together behind their router, for longer, and on requests that
 * the screening did not see, since the best of many noisy screenings is partly the luckiest.
 */
public final class Confirmation {
    /** More replicas than this are simulated as this many under the same load each. More would share it better. */
    private static final int MAX_SIMULATED = 8;

    private static final int MIN_REQUESTS = 30_000;
    private static final int MAX_STEPS = 16;
    private static final double STRIDE = 1.25;
    private static final double PRECISION = 0.01;
    private static final double JUST_BEYOND = 1.05;
    private static final double NEARLY_FULL = 0.98;

    private final Trial trial;
    private final Demand demand;
    private final Screening screening;

    public Confirmation(Question question, Screening screening) {
        trial = new Trial(question, screening.candidate(), question.seed() + 1);
        demand = question.demand();
        this.screening = screening;
    }

    private Measurement measure(int replicas, double rate) {
        int simulated = Math.min(replicas, MAX_SIMULATED);
        return trial.measure(
                simulated, rate / replicas, Trial.requests(MIN_REQUESTS, simulated * screening.inFlight()));
    }

    private boolean holds(int replicas) {
        return trial.holds(measure(replicas, demand.peakRate()));
    }

    /** With this many replicas, if they keep the promises. */
    public Optional<Offer> with(int replicas) {
        return holds(replicas) ? atTheDemand(replicas) : Optional.empty();
    }

    private Optional<Offer> atTheDemand(int replicas) {
        Measurement point = measure(replicas, demand.requestsPerSecond());
        return Optional.of(trial.offer(replicas, point))
                .filter(_ -> trial.broken(point).isEmpty());
    }

    /** With the fewest replicas that keep them. */
    public Optional<Offer> fewest() {
        int enough = screening.estimates().getFirst().replicas();
        int tooFew = 0;
        for (int step = 0; !holds(enough); step++) {
            if (step == MAX_STEPS / 2) {
                return Optional.empty();
            }
            tooFew = enough;
            enough = (int) Math.ceil(STRIDE * enough);
        }
        while (enough - tooFew > Math.max(1, PRECISION * enough)) {
            int fewer = Math.max((tooFew + enough) / 2, (int) (enough / STRIDE));
            if (holds(fewer)) {
                enough = fewer;
            } else {
                tooFew = fewer;
            }
        }
        return atTheDemand(enough);
    }

    /** How far the rate can rise on replicas that are known to keep the promises. */
    public Ceiling ceiling(int replicas) {
        double held = demand.peakRate();
        double missed = Double.POSITIVE_INFINITY;
        for (int step = 0; step < 2 * MAX_STEPS && missed > (1 + PRECISION) * held; step++) {
            double rate = Double.isFinite(missed)
                    ? Math.sqrt(held * missed)
                    : Math.max(STRIDE * held, replicas * screening.capacity());
            if (trial.holds(measure(replicas, rate))) {
                held = rate;
            } else {
                missed = rate;
            }
        }
        Measurement beyond = measure(replicas, Double.isFinite(missed) ? missed : held);
        return new Ceiling(
                held,
                trial.broken(beyond),
                limit(beyond, measure(replicas, JUST_BEYOND * held).server()));
    }

    /** A full batch or pool makes requests wait. It does not make tokens slow, other than by preempting. */
    private Ceiling.Limit limit(Measurement beyond, ServerStats pressed) {
        List<Slo> broken = trial.broken(beyond);
        boolean waits = broken.isEmpty()
                || broken.stream().anyMatch(slo -> slo.latency().metric() != Latency.Metric.TPOT);
        if (waits && isPressed(pressed.kvUsage(), NEARLY_FULL)) {
            return Ceiling.Limit.KV_POOL;
        }
        return waits && isPressed(pressed.running(), screening.candidate().maxNumSeqs())
                ? Ceiling.Limit.BATCH_CAP
                : Ceiling.Limit.STEP_TIME;
    }

    /** A level that touches its limit only in a rare rush is not what holds the server back. */
    private static boolean isPressed(ServerStats.@Nullable Gauge level, double limit) {
        return level != null && level.max() >= limit && level.mean() >= limit / 2;
    }
}
