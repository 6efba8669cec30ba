package dev.kneecap.analysis.point;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.load.Pacer;
import dev.kneecap.analysis.log.Reply;
import dev.kneecap.analysis.log.RequestLog;
import dev.kneecap.analysis.stop.Limits;
import dev.kneecap.analysis.stop.Rule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;

/**
 * Runs a point for just as long as it needs, and finds its warm-up. The point is cut into batches that each last about
 * one request's life. In a closed loop a batch is a whole turn of the streams, so requests that finish in waves put
 * the same part of the wave into every batch.
 */
final class Settling {
    private static final int MIN_BATCHES = 4;
    /** At this many, neighbours are merged, so that batches outgrow whatever memory the server has. */
    private static final int MAX_BATCHES = 24;

    private static final int MIN_ARRIVALS_PER_BATCH = 4;
    private static final int OVERLOAD_BATCHES = 3;
    private static final double OVERLOAD_SHARE = 0.05;
    /** Arrivals that stray further than this from their rate have tested another load. */
    private static final double MAX_RATE_MISS = 0.15;
    /** Standard deviations beyond which a difference is more than noise. */
    private static final double BEYOND_NOISE = 2.5;
    /** A latency moves faster than the load does near any limit, so it need not be as precise as throughput. */
    private static final double LATENCY_SLACK = 2;

    /** Of a point's least size, what it runs before anything counts as plain: one long busy spell looks like overload. */
    private static final double GIVE_UP_SHARE = 0.125;

    private static final double PLAIN_MISS = 3;
    private static final double PLAIN_PASS = 0.25;

    /**
     * The running totals at the end of a batch.
     *
     * @param tokens those that have arrived, for finished and unfinished requests alike
     */
    record Mark(
            double seconds,
            int sent,
            int ended,
            double tokens,
            List<Double> latencySums,
            Map<Integer, Integer> chunks) {
        int inFlight() {
            return sent - ended;
        }
    }

    private final Rule.Settled rule;
    private final Load load;
    private final double allowedSeconds;
    private final List<Slo> slos;
    private final List<Latency.Metric> watched;
    private final RequestLog log;
    private final double[] latencySums;
    private List<Mark> marks = new ArrayList<>();
    private int ended;
    private double endedTokens;
    private double streamSeconds;
    private double leastTtftSeconds = Double.POSITIVE_INFINITY;
    private int batchScale = 1;
    private int warmUpBatches;
    private boolean gaveUp;
    private boolean settled;

    Settling(Rule.Settled rule, PointPlan plan, RequestLog log) {
        this.rule = rule;
        this.log = log;
        load = plan.load();
        allowedSeconds = Math.min(rule.seconds(), Limits.of(plan.constraints()).latestEndSeconds());
        slos = plan.objectives().slos();
        watched = Stream.concat(slos.stream().map(slo -> slo.latency().metric()), Stream.of(Latency.Metric.E2E))
                .toList();
        latencySums = new double[watched.size()];
    }

    void replyEnded(int id, Reply reply) {
        ended++;
        endedTokens += reply.outputTokens();
        streamSeconds += reply.streamSeconds();
        leastTtftSeconds = Math.min(leastTtftSeconds, log.latencySeconds(id, Latency.Metric.TTFT));
        for (int i = 0; i < latencySums.length; i++) {
            double seconds = log.latencySeconds(id, watched.get(i));
            latencySums[i] += Double.isNaN(seconds) ? 0 : seconds;
        }
    }

    /** When the batch that is running ends; in the past if it has. The first, the server filling, ends with its first turn. */
    double nextMarkSeconds() {
        int lastEnded = marks.isEmpty() ? 0 : marks.getLast().ended();
        if (!(load instanceof Load.Rate rate)) {
            return ended - lastEnded >= (long) batchScale * load.maxConcurrency() ? 0 : Pacer.NEVER;
        }
        // Time in the server's queue is left out, as in overload it would grow without end.
        double lifeSeconds = leastTtftSeconds + streamSeconds / ended;
        // A growing batch slows the tokens too, which must not keep a point for long after its time is up.
        double longestSeconds =
                marks.isEmpty() ? lifeSeconds : Math.max(marks.getFirst().seconds(), rule.seconds() / 2);
        double batchSeconds = batchScale
                * Math.max(Math.min(lifeSeconds, longestSeconds), MIN_ARRIVALS_PER_BATCH / rate.requestsPerSecond());
        return ended == lastEnded
                ? Pacer.NEVER
                : (marks.isEmpty() ? 0 : marks.getLast().seconds()) + batchSeconds;
    }

    /** Ends a batch, and says whether the point is done. */
    boolean mark(double now, Map<Integer, Integer> chunks) {
        double tokens = endedTokens
                + chunks.values().stream().mapToInt(Integer::intValue).sum();
        marks.add(new Mark(
                now,
                log.size(),
                ended,
                tokens,
                Arrays.stream(latencySums).boxed().toList(),
                chunks));
        if (batches() == MAX_BATCHES) {
            marks = new ArrayList<>(IntStream.rangeClosed(0, MAX_BATCHES / 2)
                    .mapToObj(i -> marks.get(2 * i))
                    .toList());
            batchScale *= 2;
            warmUpBatches /= 2;
        }
        boolean begun = ended >= GIVE_UP_SHARE * rule.minRequests() || now >= GIVE_UP_SHARE * allowedSeconds;
        if (begun && rule.dropsMisses() && plainlyMissesAnSlo()) {
            gaveUp = load instanceof Load.Open;
            settled = true;
            warmUpBatches = batches() - 2;
            return true;
        }
        boolean precise = batches() >= MIN_BATCHES && isPrecise();
        settled = precise && (rule.dropsMisses() ? begun : ended >= rule.minRequests());
        if (!settled) {
            // A point that its time ends must not be judged on its last few batches alone.
            warmUpBatches = Math.min(warmUpBatches, batches() / 2);
        }
        return settled || isOutOfTime(now);
    }

    private boolean isOutOfTime(double now) {
        return batches() >= 1 && now + (now - marks.get(batches() - 1).seconds()) / 2 >= rule.seconds();
    }

    private boolean plainlyMissesAnSlo() {
        return batches() >= 2
                && IntStream.range(0, slos.size()).anyMatch(slo -> {
                    double[] seconds = latencies(slo);
                    return 1000 * Math.min(seconds[batches() - 2], seconds[batches() - 1])
                            > PLAIN_MISS * slos.get(slo).limitMs();
                });
    }

    private boolean isPrecise() {
        double[] throughputs = series((from, to) -> (to.tokens() - from.tokens()) / (to.seconds() - from.seconds()));
        boolean overloaded = isOverloaded();
        // An overloaded server's latency never settles; a sustained rate's throughput is only that rate.
        List<double[]> latencies = IntStream.range(0, overloaded ? 0 : watched.size())
                .mapToObj(this::latencies)
                .toList();
        warmUpBatches = Math.max(warmUp(throughputs), overloaded ? 0 : warmUp(latencies.getLast()));
        int measured = marks.getLast().ended() - marks.get(warmUpBatches).ended();
        boolean steady = batches() - warmUpBatches >= MIN_BATCHES && 2 * warmUpBatches <= batches();
        if (overloaded) {
            boolean known = relativeError(throughputs) <= rule.precision() || measured >= rule.enoughRequests();
            return (steady && known) || marks.getLast().inFlight() > load.maxConcurrency() / 2;
        }
        if (!steady || measured < rule.minRequests()) {
            return false;
        }
        if (load instanceof Load.Open) {
            if (Math.abs(offeredShare() - 1) > MAX_RATE_MISS) {
                return false;
            }
            // With more in flight than this, nobody could tell whether the rate is sustained.
            return marks.getLast().inFlight() * (MIN_BATCHES + 1L) <= log.size()
                    && (measured >= rule.enoughRequests() || areKnown(latencies));
        }
        return measured >= rule.enoughRequests()
                || (slos.isEmpty() ? relativeError(throughputs) <= rule.precision() : areKnown(latencies));
    }

    /** The rate at which requests really arrived in the window, over the one asked for. */
    private double offeredShare() {
        Mark first = marks.get(warmUpBatches);
        return (marks.getLast().sent() - first.sent()) / (marks.getLast().seconds() - first.seconds()) / load.value();
    }

    /** Whether each promised latency, or without promises the whole one, is precise or plainly inside its limit. */
    private boolean areKnown(List<double[]> latencies) {
        return IntStream.range(0, Math.max(1, slos.size()))
                .allMatch(i -> relativeError(latencies.get(i)) <= LATENCY_SLACK * rule.precision()
                        || (!slos.isEmpty()
                                && 1000 * StatUtils.max(latencies.get(i))
                                        < PLAIN_PASS * slos.get(i).limitMs()));
    }

    /** Whether the backlog rose in each of the last few batches, and by more than the arrivals' own noise. */
    private boolean isOverloaded() {
        List<Mark> last = marks.subList(marks.size() - 1 - OVERLOAD_BATCHES, marks.size());
        double arrivals = last.getLast().sent() - last.getFirst().sent();
        int rise = last.getLast().inFlight() - last.getFirst().inFlight();
        return IntStream.range(0, OVERLOAD_BATCHES)
                        .allMatch(i -> last.get(i + 1).inFlight() > last.get(i).inFlight())
                && rise > Math.max(OVERLOAD_SHARE * arrivals, BEYOND_NOISE * Math.sqrt(arrivals));
    }

    /** The batches before the first that looks like those after it. The noise is from neighbours, so a trend adds little. */
    private int warmUp(double[] series) {
        for (int first = 0; first < series.length - 2; first++) {
            int later = series.length - first - 1;
            double mean = StatUtils.mean(series, first + 1, later);
            double steps = 0;
            for (int i = first + 2; i < series.length; i++) {
                steps += Math.pow(series[i] - series[i - 1], 2);
            }
            if (Math.abs(series[first] - mean)
                    <= Math.max(2 * rule.precision() * mean, BEYOND_NOISE * Math.sqrt(steps / (later - 1) / 2))) {
                return first;
            }
        }
        return series.length - 2;
    }

    /** Enlarged while there are few batches, since a point that stops at its first quiet stretch would flatter itself. */
    private double relativeError(double[] series) {
        int count = series.length - warmUpBatches;
        double deviation = Math.sqrt(StatUtils.variance(series, warmUpBatches, count));
        return deviation == 0
                ? 0
                : (1 + 2.0 / count) * deviation / Math.sqrt(count) / StatUtils.mean(series, warmUpBatches, count);
    }

    private double[] latencies(int metric) {
        return series((from, to) ->
                (to.latencySums().get(metric) - from.latencySums().get(metric)) / (to.ended() - from.ended()));
    }

    private double[] series(ToDoubleBiFunction<Mark, Mark> figure) {
        return IntStream.range(0, batches())
                .mapToDouble(i -> figure.applyAsDouble(marks.get(i), marks.get(i + 1)))
                .toArray();
    }

    private int batches() {
        return marks.size() - 1;
    }

    /** Where the window starts; empty if the point ended before its first batch did. */
    Optional<Mark> windowStart() {
        return batches() < 1 ? Optional.empty() : Optional.of(marks.get(warmUpBatches));
    }

    boolean hasOneMark() {
        return batches() == 0;
    }

    /** Whether the point was dropped for missing an SLO, or ran out of time, before it could show that its load is sustained. */
    boolean isInconclusive() {
        if (settled) {
            return gaveUp;
        }
        return load instanceof Load.Open && (batches() < MIN_BATCHES || offeredShare() < 1 - MAX_RATE_MISS);
    }
}
