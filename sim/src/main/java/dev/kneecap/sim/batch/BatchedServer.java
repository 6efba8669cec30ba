package dev.kneecap.sim.batch;

import dev.kneecap.analysis.log.Reply;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.point.Replies;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.sim.clock.SimulatedServer;
import dev.kneecap.sim.cost.StepCost;
import dev.kneecap.sim.prefix.PromptPath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The scheduler with a clock: steps follow each other without a gap while there is work. It serves simulated time and
 * real time alike; given no horizon to skip to, it takes every step one by one.
 */
public final class BatchedServer implements SimulatedServer {
    private static final double IDLE = Double.POSITIVE_INFINITY;
    private static final int BAD_REQUEST = 400;

    private final SchedulerConfig config;
    private final StepCost cost;
    private final FrontEnd frontEnd;
    private final Function<Request, @Nullable PromptPath> paths;
    private final Replies replies;
    private final Scheduler scheduler;
    private final List<Sequence> aborted = new ArrayList<>();
    private double stepSeconds;
    private double stepEndSeconds = IDLE;

    private TimeAverage running = new TimeAverage();
    private TimeAverage waiting = new TimeAverage();
    private TimeAverage usedPages = new TimeAverage();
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
            long generatedTokens,
            long cachedTokens) {}

    BatchedServer(Deployment deployment, Function<Request, @Nullable PromptPath> paths, Replies replies) {
        config = deployment.scheduler();
        cost = deployment.cost();
        frontEnd = deployment.frontEnd();
        this.paths = paths;
        this.replies = replies;
        scheduler = new Scheduler(config, replies);
        atWindowStart = state();
    }

    @Override
    public void send(int id, Request request, double now) {
        send(id, request, paths.apply(request), now);
    }

    void send(int id, Request request, @Nullable PromptPath path, double now) {
        Optional<String> refusal = config.refusal(request.promptTokens(), request.outputTokens());
        if (refusal.isPresent()) {
            replies.ended(
                    id,
                    now,
                    Reply.empty(Status.ERRORED, request.promptTokens(), new Reply.Failure(BAD_REQUEST, refusal.get())));
        } else {
            enqueue(
                    new Sequence(
                            id,
                            request.promptTokens(),
                            request.outputTokens(),
                            path == null ? null : scheduler.pool.cache.claimFor(path)),
                    now);
        }
    }

    /** Takes a request for which {@link SchedulerConfig#refusal} has nothing. */
    public Sequence enqueue(int id, int promptTokens, int outputTokens, double now) {
        var sequence = new Sequence(id, promptTokens, outputTokens, null);
        enqueue(sequence, now);
        return sequence;
    }

    private void enqueue(Sequence sequence, double now) {
        account(now, (double) scheduler.pool.used());
        sequence.readySeconds = now + frontEnd.delaySeconds(sequence.id, scheduler.running(), stepSeconds);
        (sequence.readySeconds == now && scheduler.arriving.isEmpty() ? scheduler.waiting : scheduler.arriving)
                .addLast(sequence);
    }

    int inFlight() {
        return scheduler.running() + scheduler.queued();
    }

    /** For how long from now it would do nothing but decode, if no request came. */
    double quietSeconds(double now) {
        return stepEndSeconds != IDLE
                ? 0
                : QuietRun.longest(scheduler, cost, scheduler.receive(now) - now)
                        .seconds();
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
        account(now, (double) scheduler.pool.used());
        while (!aborted.isEmpty()) {
            scheduler.abort(aborted.removeLast(), now);
        }
        double nextReadySeconds = scheduler.receive(now);
        if (scheduler.running() + scheduler.waiting.size() == 0) {
            return nextReadySeconds;
        }
        double start = jump(QuietRun.longest(scheduler, cost, Math.min(horizonSeconds, nextReadySeconds) - now), now);
        stepSeconds = cost.seconds(scheduler.schedule());
        stepEndSeconds = start + stepSeconds;
        return stepEndSeconds;
    }

    private double jump(QuietRun run, double now) {
        if (run.steps() == 0) {
            return now;
        }
        double end = now + run.seconds();
        long pages = scheduler.decoding.pagesFor(run.steps());
        account(end, (double) scheduler.pool.used() + (double) (scheduler.decoding.pagesForNextStep() + pages) / 2);
        scheduler.pool.take(pages);
        usedPages.reached((double) scheduler.pool.used());
        scheduler.advanceDecodes(run.steps(), run.lastStepSeconds(), end);
        return end;
    }

    @Override
    public void completeWork(double now) {
        account(now, (double) scheduler.pool.used());
        if (stepEndSeconds != IDLE) {
            stepEndSeconds = IDLE;
            scheduler.complete(stepSeconds, now);
        }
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
                scheduler.queued(),
                (int) Math.ceilDiv(scheduler.pool.used(), config.window().groups()),
                scheduler.preemptions,
                scheduler.recomputedTokens,
                scheduler.promptTokens,
                scheduler.generatedTokens,
                scheduler.cachedTokens);
    }

    private void account(double now, double meanUsedPages) {
        double seconds = now - accountedSeconds;
        if (seconds > 0) {
            running.add(scheduler.running(), seconds);
            waiting.add(scheduler.queued(), seconds);
            usedPages.add(meanUsedPages, seconds);
            accountedSeconds = now;
        }
    }

    @Override
    public void windowOpened(double now) {
        accountedSeconds = now;
        running = new TimeAverage();
        waiting = new TimeAverage();
        usedPages = new TimeAverage();
        atWindowStart = state();
    }

    @Override
    public void windowClosed(double now) {
        account(now, (double) scheduler.pool.used());
        State end = state();
        stats = new ServerStats(
                running.gauge(1),
                waiting.gauge(1),
                usedPages.gauge(1.0 / (double) config.usablePages()),
                end.preemptions - atWindowStart.preemptions,
                end.recomputedTokens - atWindowStart.recomputedTokens,
                end.promptTokens - atWindowStart.promptTokens,
                end.generatedTokens - atWindowStart.generatedTokens,
                end.cachedTokens - atWindowStart.cachedTokens);
    }

    @Override
    public ServerStats stats() {
        return stats;
    }
}
