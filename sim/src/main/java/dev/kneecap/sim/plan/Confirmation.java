package dev.kneecap.sim.plan;

import dev.kneecap.analysis.plan.Demand;
import dev.kneecap.analysis.plan.Offer;
import dev.kneecap.analysis.point.Measurement;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * A second look at a promising candidate: its replicas together behind their router, for longer, and on requests that
 * the screening did not see, since the best of many noisy screenings is partly the luckiest.
 */
public final class Confirmation {
    /** More replicas than this are simulated as this many under the same load each. More would share it better. */
    private static final int MAX_SIMULATED = 8;

    private static final int MIN_REQUESTS = 30_000;
    private static final int MAX_STRIDES = 12;

    /** Then they double: the measurements may end far below the rate that the screening found. */
    private static final int SHORT_STRIDES = 4;

    private static final double STRIDE = 1.25;
    private static final double PRECISION = 0.01;

    private final Trial trial;
    private final Demand demand;
    private final Screening screening;
    private final Map<Integer, Measurement> atThePeak = new HashMap<>();

    public Confirmation(Question question, Screening screening) {
        trial = new Trial(question, screening.candidate(), question.seed() + 1);
        demand = question.demand();
        this.screening = screening;
    }

    Trial trial() {
        return trial;
    }

    Measurement measure(int replicas, double rate) {
        int simulated = Math.min(replicas, MAX_SIMULATED);
        return trial.measure(
                simulated, rate / replicas, Trial.requests(MIN_REQUESTS, simulated * screening.inFlight()));
    }

    private boolean holds(int replicas) {
        return trial.holds(atThePeak(replicas));
    }

    private Measurement atThePeak(int replicas) {
        return atThePeak.computeIfAbsent(replicas, _ -> measure(replicas, demand.peakRate()));
    }

    /** With this many replicas, if they keep the promises. */
    public Optional<Offer> with(int replicas) {
        return holds(replicas) ? atTheDemand(replicas) : Optional.empty();
    }

    private Optional<Offer> atTheDemand(int replicas) {
        Measurement point = measure(replicas, demand.requestsPerSecond());
        return Optional.of(trial.offer(replicas, point, atThePeak(replicas)))
                .filter(_ -> trial.broken(point).isEmpty());
    }

    /** With the fewest replicas that keep them. */
    public Optional<Offer> fewest() {
        int enough = screening.estimates().getFirst().replicas();
        int tooFew = 0;
        for (int step = 0; !holds(enough); step++) {
            if (step == MAX_STRIDES) {
                return Optional.empty();
            }
            tooFew = enough;
            enough = (int) Math.ceil((step < SHORT_STRIDES ? STRIDE : 2) * enough);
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
}
