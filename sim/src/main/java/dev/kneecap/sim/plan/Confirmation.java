package dev.kneecap.sim.plan;

import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.plan.Candidate;
import dev.kneecap.analysis.plan.Demand;
import dev.kneecap.analysis.plan.Offer;
import dev.kneecap.analysis.point.Measurement;
import java.util.HashMap;
import java.util.List;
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
    /** Above this share of the backlogged rate a queue wanders so slowly that a short simulation may never see it. */
    private static final double NEAR_SATURATION = 0.85;

    private static final int LONG_REQUESTS = 300_000;
    private static final int MAX_STRIDES = 12;

    /** Then they double: the measurements may end far below the rate that the screening found. */
    private static final int SHORT_STRIDES = 4;

    private static final double STRIDE = 1.25;
    private static final double PRECISION = 0.01;

    private final Trial trial;
    private final Demand demand;
    private final Screening screening;
    private final Map<Run, Measurement> measured = new HashMap<>();

    private record Run(int replicas, double ratePerReplica, int requests) {}

    public Confirmation(Question question, Screening screening) {
        trial = new Trial(question, screening.candidate(), question.seed() + 1);
        demand = question.demand();
        this.screening = screening;
    }

    Trial trial() {
        return trial;
    }

    Measurement measure(int replicas, double rate) {
        return measure(replicas, rate, requests(replicas));
    }

    private Measurement measure(int replicas, double rate, int requests) {
        return measured.computeIfAbsent(
                new Run(simulated(replicas), rate / replicas, requests),
                run -> trial.measure(run.replicas(), run.ratePerReplica(), run.requests()));
    }

    /** Whether another candidate keeps the promises on the very requests that {@link #measure} sends this one. */
    boolean keepsPromisesAs(Candidate other, int replicas, double rate) {
        return trial.broken(trial.of(other).measure(simulated(replicas), rate / replicas, requests(replicas)))
                .isEmpty();
    }

    private int requests(int replicas) {
        return Trial.requests(MIN_REQUESTS, simulated(replicas) * screening.inFlight());
    }

    private static int simulated(int replicas) {
        return Math.min(replicas, MAX_SIMULATED);
    }

    /** The rate, as a share of what these replicas serve once they have a backlog. */
    private double saturation(int replicas, double rate) {
        return rate / replicas / trial.backloggedRate(simulated(replicas), screening.inFlight(), MIN_REQUESTS);
    }

    /** Whether they keep the promises at this rate for good, and not just until the first bad burst. */
    boolean holds(int replicas, double rate) {
        return saturation(replicas, rate) < 1
                && trial.holds(measure(replicas, rate))
                && longRun(replicas, rate)
                        .map(point -> trial.holds(point) && trial.atRisk(point).isEmpty())
                        .orElse(true);
    }

    /** The promises that keep this rate from holding. */
    List<Slo> broken(int replicas, double rate) {
        List<Slo> broken = trial.broken(measure(replicas, rate));
        return broken.isEmpty() ? longRun(replicas, rate).map(trial::atRisk).orElse(broken) : broken;
    }

    private Optional<Measurement> longRun(int replicas, double rate) {
        double saturation = saturation(replicas, rate);
        return saturation > NEAR_SATURATION && saturation < 1
                ? Optional.of(measure(replicas, rate, LONG_REQUESTS))
                : Optional.empty();
    }

    private boolean holds(int replicas) {
        return holds(replicas, demand.peakRate());
    }

    /** With this many replicas, if they keep the promises. */
    public Optional<Offer> with(int replicas) {
        return holds(replicas) ? atTheDemand(replicas) : Optional.empty();
    }

    private Optional<Offer> atTheDemand(int replicas) {
        Measurement point = measure(replicas, demand.requestsPerSecond());
        return Optional.of(trial.offer(replicas, point, measure(replicas, demand.peakRate())))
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
