package dev.kneecap.sim.batch;

import dev.kneecap.analysis.log.Reply;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.point.Replies;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.sim.clock.SimulatedServer;
import dev.kneecap.sim.cost.StepCost;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The scheduler with a clock: steps follow each other without a gap while there is work. It serves simulated time and
 * real time alike; given no horizon to skip to, it takes every step one by one.
 */
public final class BatchedServer implements SimulatedServer {
    private static final double IDLE = Double.POSITIVE_INFINITY;
    private static final int BAD_REQUEST = 400;

    private final SchedulerConfig config;
    private final StepCost cost;
    private final Replies replies;
    private final Scheduler scheduler;
    private final List<Sequence> aborted = new ArrayList<>();
    private double stepSeconds;
    private double stepEndSeconds = IDLE;

    private TimeAverage running = new TimeAverage();
    private TimeAverage waiting = new TimeAverage();
    private TimeAverage usedBlocks = new TimeAverage();
    private double accountedSeconds;
    private State atWindowStart;
    private ServerStats stats = ServerStats.UNKNOWN;

    /** The server's levels at one moment, and its counters since it started. */
    public record State(
            int running,
            int waiting,
            int usedBlocks,
            long preemptions,
            long recomputedTokens,
            long promptTokens,
            long generatedTokens) {}

    public BatchedServer(SchedulerConfig config, StepCost cost, Replies replies) {
        this.config = config;
        this.cost = cost;
        this.replies = replies;
        scheduler = new Scheduler(config, replies);
        atWindowStart = state();
    }

    @Override
    public void send(int id, Request request, double now) {
        Optional<String> refusal = config.refusal(request.promptTokens(), request.outputTokens());
        if (refusal.isPresent()) {
            replies.ended(
                    id,
                    now,
                    Reply.empty(Status.ERRORED, request.promptTokens(), new Reply.Failure(BAD_REQUEST, refusal.get())));
        } else {
            var _ = enqueue(id, request.promptTokens(), request.outputTokens(), now);
        }
    }

    /** Takes a request for which {@link SchedulerConfig#refusal} has nothing. */
    public Sequence enqueue(int id, int promptTokens, int outputTokens, double now) {
        account(now, scheduler.pool.used());
        var sequence = new Sequence(id, promptTokens, outputTokens);
        scheduler.waiting.addLast(sequence);
        return sequence;
    }

    /** The tokens that a sequence has so far. */
    public int generated(Sequence sequence) {
        return scheduler.decoding.generated(sequence);
    }

    /** Ends a sequence as incomplete before the next step starts, unless it finishes first. */
    public void abort(Sequence sequence) {
        aborted.add(sequence);
    }

    @Override
    public double startWork(double now, double horizonSeconds) {
        if (stepEndSeconds != IDLE) {
            return stepEndSeconds;
        }
        account(now, scheduler.pool.used());
        while (!aborted.isEmpty()) {
            scheduler.abort(aborted.removeLast(), now);
        }
        if (scheduler.running() + scheduler.waiting.size() > 0) {
            double start = jump(QuietRun.longest(scheduler, cost, horizonSeconds - now), now);
            stepSeconds = cost.seconds(scheduler.schedule());
            stepEndSeconds = start + stepSeconds;
        }
        return stepEndSeconds;
    }

    private double jump(QuietRun run, double now) {
        if (run.steps() == 0) {
            return now;
        }
        double end = now + run.seconds();
        long blocks = scheduler.decoding.blocksFor(run.steps());
        account(end, scheduler.pool.used() + (double) (scheduler.decoding.blocksForNextStep() + blocks) / 2);
        scheduler.pool.take(blocks);
        usedBlocks.reached(scheduler.pool.used());
        scheduler.advanceDecodes(run.steps(), run.lastStepSeconds(), end);
        return end;
    }

    @Override
    public void completeWork(double now) {
        account(now, scheduler.pool.used());
        stepEndSeconds = IDLE;
        scheduler.complete(stepSeconds, now);
    }

    @Override
    public Map<Integer, Integer> chunksReceived() {
        var tokens = new HashMap<Integer, Integer>();
        for (Sequence sequence : scheduler.unfinished()) {
            if (generated(sequence) > 0) {
                tokens.put(sequence.id, generated(sequence));
            }
        }
        return tokens;
    }

    @Override
    public void cutOff(double now) {
        scheduler.abortAll(stepEndSeconds != IDLE, now);
    }

    public State state() {
        return new State(
                scheduler.running(),
                scheduler.waiting.size(),
                scheduler.pool.used(),
                scheduler.preemptions,
                scheduler.recomputedTokens,
                scheduler.promptTokens,
                scheduler.generatedTokens);
    }

    private void account(double now, double meanUsedBlocks) {
        double seconds = now - accountedSeconds;
        if (seconds > 0) {
            running.add(scheduler.running(), seconds);
            waiting.add(scheduler.waiting.size(), seconds);
            usedBlocks.add(meanUsedBlocks, seconds);
            accountedSeconds = now;
        }
    }

    @Override
    public void windowOpened(double now) {
        accountedSeconds = now;
        running = new TimeAverage();
        waiting = new TimeAverage();
        usedBlocks = new TimeAverage();
        atWindowStart = state();
    }

    @Override
    public void windowClosed(double now) {
        account(now, scheduler.pool.used());
        State end = state();
        stats = new ServerStats(
                running.gauge(1),
                waiting.gauge(1),
                usedBlocks.gauge(1.0 / config.usableBlocks()),
                end.preemptions - atWindowStart.preemptions,
                end.recomputedTokens - atWindowStart.recomputedTokens,
                end.promptTokens - atWindowStart.promptTokens,
                end.generatedTokens - atWindowStart.generatedTokens);
    }

    @Override
    public ServerStats stats() {
        return stats;
    }
}
