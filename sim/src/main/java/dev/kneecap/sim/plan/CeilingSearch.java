package dev.kneecap.sim.plan;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.knee.Interval;
import dev.kneecap.analysis.plan.Candidate;
import dev.kneecap.analysis.plan.Ceiling;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.sim.calibrate.Calibration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** How far the rate can rise on a candidate's replicas, what stops it there, and how sure that is. */
public final class CeilingSearch {
    private static final double PRECISION = 0.01;
    private static final double JUST_BEYOND = 1.05;
    private static final double NEARLY_FULL = 0.98;

    /** Rivals see the same requests as the fit, so a small simulation is enough to show how they differ from it. */
    private static final int RIVAL_REQUESTS = 6000;

    private static final int RIVAL_REPLICAS = 4;

    private final Question question;
    private final Screening screening;
    private final Confirmation confirmation;

    public CeilingSearch(Question question, Screening screening) {
        this.question = question;
        this.screening = screening;
        confirmation = new Confirmation(question, screening);
    }

    /** {@code known} is a rate that they hold, or 0. Empty if they hold none. */
    public Optional<Ceiling> of(int replicas, double known) {
        Trial trial = confirmation.trial();
        double held = Math.max(
                known,
                RateSearch.highest(
                        rate -> confirmation.holds(replicas, rate), replicas * screening.capacity(), PRECISION));
        if (held == 0) {
            return Optional.empty();
        }
        Measurement beyond = confirmation.measure(replicas, (1 + PRECISION) * held);
        // A tail wavers around its limit, so the very next rate may hold again.
        List<Slo> broken = confirmation.broken(
                replicas, held * (confirmation.holds(replicas, (1 + PRECISION) * held) ? JUST_BEYOND : 1 + PRECISION));
        return Optional.of(new Ceiling(
                held,
                interval(replicas, held),
                broken,
                broken.isEmpty() && trial.isBlindAt(beyond)
                        ? Ceiling.Limit.MEASUREMENTS
                        : limit(broken, replicas, JUST_BEYOND * held),
                trial.doubts(confirmation.measure(replicas, held))));
    }

    /** The measurements do not say how far off a prediction for other hardware is. */
    private @Nullable Interval interval(int replicas, double held) {
        Calibration calibration = question.calibration();
        if (calibration == null
                || calibration.rivals().isEmpty()
                || !calibration.isOf(question.serverFor(screening.candidate()))) {
            return null;
        }
        int simulated = Math.min(replicas, RIVAL_REPLICAS);
        double fitted = perReplica(confirmation.trial(), simulated, held / replicas);
        if (fitted == 0) {
            return new Interval(0, held);
        }
        double[] shifts = calibration.rivals().parallelStream()
                .mapToDouble(
                        rival -> Math.log(perReplica(confirmation.trial().against(rival), simulated, fitted) / fitted))
                .toArray();
        return new Interval(
                held / inSquares(Arrays.stream(shifts).filter(shift -> shift < 0)),
                held * inSquares(Arrays.stream(shifts).filter(shift -> shift > 0)));
    }

    private double perReplica(Trial trial, int replicas, double guess) {
        int requests = Trial.requests(RIVAL_REQUESTS, replicas * screening.inFlight());
        return Math.min(
                trial.backloggedRate(replicas, screening.inFlight(), requests),
                RateSearch.highest(rate -> trial.holds(trial.measure(replicas, rate, requests)), guess, PRECISION));
    }

    /** The factor that independent shifts of a logarithm come to. */
    private static double inSquares(DoubleStream shifts) {
        return Math.exp(shifts.reduce(0, Math::hypot));
    }

    /** A full batch or pool makes requests wait. It does not make tokens slow, other than by preempting. */
    private Ceiling.Limit limit(List<Slo> broken, int replicas, double rate) {
        ServerStats pressed = confirmation.measure(replicas, rate).server();
        boolean waits = broken.isEmpty()
                || broken.stream().anyMatch(slo -> slo.latency().metric() != Latency.Metric.TPOT);
        if (waits && isPressed(pressed.kvUsage(), NEARLY_FULL)) {
            return Ceiling.Limit.KV_POOL;
        }
        return waits
                        && (isPressed(pressed.running(), screening.candidate().maxNumSeqs())
                                || holdsWithMoreSlots(replicas, rate))
                ? Ceiling.Limit.BATCH_CAP
                : Ceiling.Limit.STEP_TIME;
    }

    /** A tail latency is set by the rushes, in which a batch can be full although it is half empty on average. */
    private boolean holdsWithMoreSlots(int replicas, double rate) {
        Candidate own = screening.candidate();
        var roomier = new Candidate(
                own.gpu(),
                own.tp(),
                Math.min(2 * own.maxNumSeqs(), own.maxNumBatchedTokens()),
                own.maxNumBatchedTokens());
        return !confirmation
                        .trial()
                        .broken(confirmation.measure(replicas, rate))
                        .isEmpty()
                && confirmation.keepsPromisesAs(roomier, replicas, rate);
    }

    /** A level that touches its limit only in a rare rush is not what holds the server back. */
    private static boolean isPressed(ServerStats.@Nullable Gauge level, double limit) {
        return level != null && level.max() >= limit && level.mean() >= limit / 2;
    }
}
