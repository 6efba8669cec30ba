package dev.kneecap.sim.plan;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.knee.Interval;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.plan.Candidate;
import dev.kneecap.analysis.plan.Offer;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Target;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.calibrate.Hypothesis;
import dev.kneecap.sim.clock.Simulation;
import dev.kneecap.sim.cost.Term;
import dev.kneecap.sim.cost.Terms;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Simulates one candidate, and judges what it did. */
final class Trial {
    /** A point this many times as long as a request fills the server and settles. */
    private static final int REQUESTS_PER_IN_FLIGHT = 30;

    private static final int MAX_REQUESTS = 200_000;
    private static final int MIN_BACKLOG = 16;

    private final Question question;
    private final Candidate candidate;
    private final ServerSpec server;
    private final long seed;
    private final Map<Integer, Double> backloggedRates = new HashMap<>();

    /** Throws {@link BadInputException} if the model cannot run so. */
    Trial(Question question, Candidate candidate, long seed) {
        this(question, candidate, seed, question.serverFor(candidate));
    }

    private Trial(Question question, Candidate candidate, long seed, ServerSpec server) {
        this.question = question;
        this.candidate = candidate;
        this.seed = seed;
        this.server = server;
        var _ = server.deployment();
    }

    /** The same trial, if this rival of the calibration were the truth. Its pool is of the memory that was measured. */
    Trial against(Hypothesis rival) {
        Terms terms = server.terms().values().containsKey(Term.KV_POOL)
                ? rival.terms()
                : rival.terms().without(Term.KV_POOL);
        return new Trial(question, candidate, seed, new Hypothesis(terms, rival.limits()).applyTo(server));
    }

    Trial of(Candidate other) {
        return new Trial(question, other, seed);
    }

    static int requests(int least, double inFlight) {
        return (int) Math.clamp(REQUESTS_PER_IN_FLIGHT * inFlight, least, MAX_REQUESTS);
    }

    Target target(int replicas) {
        return server.withReplicas(replicas).deployment().target(question.workload(), Watcher.NONE);
    }

    Measurement measure(int replicas, double ratePerReplica, int requests) {
        return target(replicas)
                .measure(Simulation.sized(PointPlan.of(Load.Rate.poisson(replicas * ratePerReplica)), requests)
                        .withSeed(seed));
    }

    /**
     * What each replica serves while its queue never empties. A full KV pool preempts and computes again, so this can be
     * less than a rate that it keeps up with for an hour. At such a rate the first bad burst leaves a queue that only
     * grows.
     */
    double backloggedRate(int replicas, double inFlight, int requests) {
        return backloggedRates.computeIfAbsent(replicas, _ -> {
            double streams = replicas
                    * (MIN_BACKLOG + 2 * Math.max(inFlight, server.batching().maxNumSeqs()));
            var load = new Load.Concurrent((int) Math.min(streams, MAX_REQUESTS));
            return target(replicas)
                            .measure(Simulation.sized(PointPlan.of(load), requests)
                                    .withSeed(seed))
                            .metrics()
                            .servedRate()
                    / replicas;
        });
    }

    /** The promises that are broken, or kept by less than the point's own error. */
    List<Slo> atRisk(Measurement point) {
        Map<Latency, Double> errorsMs = point.operatingPoint().latencyErrorsMs();
        return question.demand().slos().stream()
                .filter(slo -> latencyMs(point, slo.latency())
                                + Interval.STANDARD_ERRORS * errorsMs.getOrDefault(slo.latency(), 0.0)
                        > slo.limitMs())
                .toList();
    }

    boolean holds(Measurement point) {
        return point.caveats().isEmpty()
                && point.errorCounts().isEmpty()
                && broken(point).isEmpty()
                && !isBlindAt(point);
    }

    boolean isBlindAt(Measurement point) {
        return question.calibration() != null && question.calibration().isBlindAt(server, point);
    }

    List<Slo> broken(Measurement point) {
        return question.demand().slos().stream()
                .filter(slo -> latencyMs(point, slo.latency()) > slo.limitMs())
                .toList();
    }

    /** With the latencies of the first point; the calibration has to support them all. */
    Offer offer(int replicas, Measurement... points) {
        return new Offer(
                candidate,
                replicas,
                question.demand().latencies().stream()
                        .map(latency -> latencyMs(points[0], latency))
                        .toList(),
                Stream.of(points)
                        .flatMap(point -> doubts(point).stream())
                        .distinct()
                        .toList());
    }

    List<String> doubts(Measurement point) {
        return question.calibration() == null
                ? List.of()
                : question.calibration().doubts(server, point);
    }

    private static double latencyMs(Measurement point, Latency latency) {
        return point.metrics().latenciesMs().getOrDefault(latency, Double.POSITIVE_INFINITY);
    }
}
