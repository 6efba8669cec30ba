package dev.kneecap.analysis.point;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.load.Pacer;
import dev.kneecap.analysis.log.Field;
import dev.kneecap.analysis.log.Reply;
import dev.kneecap.analysis.log.RequestLog;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.log.Window;
import dev.kneecap.analysis.metrics.Metrics;
import dev.kneecap.analysis.stop.Constraint;
import dev.kneecap.analysis.stop.Limits;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.analysis.stop.StopRules;
import dev.kneecap.analysis.workload.Request;
import java.time.Instant;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Carries out one point: sends each request when it is due, logs the replies, opens and closes the window, and applies
 * the stop rules. It has no clock. Its owner, a simulation or an event loop, calls {@link #advanceTo} at
 * {@link #nextEventSeconds}, which any reply may change, until {@link #isDone}. All calls come from one thread.
 */
public final class Driver implements Replies {
    private static final double NEVER = Pacer.NEVER;

    private final PointPlan plan;
    private final Limits limits;
    private final WindowEdges edges;
    private final StopRules rules;
    private final RequestLog log;
    private final Server server;
    private final Pacer pacer;
    private final @Nullable Settling settling;
    private final int maxInFlight;
    private final boolean ignoresReplies;
    private final Map<Integer, Request.Turn> nextTurns = new HashMap<>();

    private double now;
    private int inFlight;
    private int ended;
    private int heldByCap;
    private boolean done;
    private boolean interrupted;
    /** When the window or the point next needs attention, sends apart. */
    private double nextEdgeSeconds;

    private double windowStartSeconds;
    private Map<Integer, Integer> chunksAtStart = Map.of();
    private boolean warmingUp;
    private @Nullable Window window;

    /** {@code serverFor} makes the server, given where its replies go. */
    public Driver(PointPlan plan, Iterator<Request> requests, Function<Replies, ? extends Server> serverFor) {
        this.plan = plan;
        limits = Limits.of(plan.constraints());
        edges = WindowEdges.of(plan);
        rules = new StopRules(plan.constraints());
        log = new RequestLog(expectedRequests(plan.load(), limits), plan.sampleSize());
        maxInFlight = plan.load().maxConcurrency();
        settling = plan.constraints().stream()
                .map(Constraint::rule)
                .filter(Rule.Settled.class::isInstance)
                .findFirst()
                .map(rule -> new Settling((Rule.Settled) rule, plan, log))
                .orElse(null);
        ignoresReplies = settling == null
                && plan.load() instanceof Load.Open
                && maxInFlight == Load.NO_CAP
                && rules.ignoreReplies()
                && !edges.countReplies();
        warmingUp = edges.openSeconds() > 0 || edges.openEnded() > 0;
        server = serverFor.apply(this);
        pacer = Pacer.of(plan.load(), plan.timing().rampUpSeconds(), requests, plan.seed(), server::thinkSeconds);
        server.windowOpened(0);
    }

    private static int expectedRequests(Load load, Limits limits) {
        double expected = Math.min(limits.requests(), load.size().orElse(Integer.MAX_VALUE));
        if (load instanceof Load.Rate rate) {
            expected = Math.min(expected, 1.02 * rate.requestsPerSecond() * limits.latestEndSeconds());
        } else if (Double.isFinite(limits.seconds())) {
            return 0;
        }
        expected = Math.min(expected, (double) limits.completed() + load.maxConcurrency());
        return expected > RequestLog.MAX_REQUESTS ? 0 : (int) expected;
    }

    public boolean isDone() {
        return done;
    }

    /** May lie in the past, if a request is overdue. Infinite if only a reply can move the point on. */
    public double nextEventSeconds() {
        double due = nextSendSeconds();
        return due < nextEdgeSeconds ? due : nextEdgeSeconds;
    }

    private double nextSendSeconds() {
        return inFlight >= maxInFlight || rules.sendingEnded() ? NEVER : pacer.nextDueSeconds();
    }

    public void advanceTo(double seconds) {
        now = seconds;
        if (seconds >= nextEdgeSeconds) {
            passEdges();
        }
        for (double due = nextSendSeconds(); due <= seconds && !done; due = nextSendSeconds()) {
            Request request = pacer.take();
            if (rules.admit(request, seconds, inFlight + 1)) {
                server.send(enter(request, due), request, seconds);
            }
            if (rules.sendingEnded()) {
                nextEdgeSeconds = seconds;
            }
        }
    }

    private int enter(Request request, double dueSeconds) {
        if (log.size() == RequestLog.MAX_REQUESTS) {
            throw new BadInputException("a point may hold at most %,d requests; lower its rate or its duration"
                    .formatted(RequestLog.MAX_REQUESTS));
        }
        int id = log.sent(request, dueSeconds, now);
        if (request.next() != null) {
            nextTurns.put(id, request.next());
        }
        inFlight++;
        return id;
    }

    @Override
    public double answerAheadUntilSeconds() {
        return ignoresReplies && nextSendSeconds() != NEVER ? nextEdgeSeconds : Double.NEGATIVE_INFINITY;
    }

    @Override
    public void firstToken(int id, double seconds) {
        log.firstToken(id, seconds);
        rules.firstToken(seconds, seconds - log.get(Field.DUE_SECONDS, id));
        if (rules.pointEnded()) {
            nextEdgeSeconds = seconds;
        }
    }

    @Override
    public void ended(int id, double seconds, Reply reply) {
        log.ended(id, seconds, reply);
        if (inFlight == maxInFlight && plan.load() instanceof Load.Open && pacer.nextDueSeconds() < seconds) {
            heldByCap += rules.sendingEnded() || done ? 0 : 1;
        }
        inFlight--;
        if (done) {
            return;
        }
        boolean failed = reply.status() != Status.SUCCESSFUL;
        Request.Turn next = nextTurns.isEmpty() ? null : nextTurns.remove(id);
        pacer.replyEnded(seconds, failed, failed ? null : next);
        rules.requestEnded(seconds, reply, (int) log.get(Field.ASKED_PROMPT_TOKENS, id), (int)
                log.get(Field.ASKED_OUTPUT_TOKENS, id));
        ended++;
        if (settling != null) {
            settling.replyEnded(id, reply);
            nextEdgeSeconds = Math.min(nextEdgeSeconds, Math.max(seconds, settling.nextMarkSeconds()));
        }
        // The server may be in the middle of a batch, so what follows from this waits for the next advance.
        if (ended == edges.openEnded() || ended == edges.closeEnded() || rules.pointEnded() || isDrained()) {
            nextEdgeSeconds = Math.min(nextEdgeSeconds, seconds);
        }
    }

    private boolean isDrained() {
        return inFlight == 0 && nextSendSeconds() == NEVER;
    }

    private void passEdges() {
        rules.check(now);
        if (settling != null && now >= settling.nextMarkSeconds()) {
            endBatch(settling);
        }
        if (rules.pointEnded() || isDrained()) {
            finish();
            return;
        }
        if (warmingUp && now >= edges.openSeconds() && ended >= edges.openEnded()) {
            warmingUp = false;
            windowStartSeconds = now;
            chunksAtStart = server.chunksReceived();
            server.windowOpened(now);
        } else if (!warmingUp && window == null && (now >= edges.closeSeconds() || ended >= edges.closeEnded())) {
            closeWindow(server.chunksReceived());
        }
        nextEdgeSeconds = Math.min(limits.latestEndSeconds(), settling == null ? NEVER : settling.nextMarkSeconds());
        if (warmingUp && now < edges.openSeconds()) {
            nextEdgeSeconds = Math.min(nextEdgeSeconds, edges.openSeconds());
        } else if (!warmingUp && window == null) {
            nextEdgeSeconds = Math.min(nextEdgeSeconds, edges.closeSeconds());
        }
    }

    private void endBatch(Settling batches) {
        if (batches.mark(now, server.chunksReceived())) {
            rules.settle(now);
        }
        if (batches.hasOneMark()) {
            server.windowOpened(now);
        }
        batches.windowStart().ifPresent(start -> {
            windowStartSeconds = start.seconds();
            chunksAtStart = start.chunks();
        });
    }

    private void closeWindow(Map<Integer, Integer> chunksAtEnd) {
        window = new Window(windowStartSeconds, now, chunksAtStart, chunksAtEnd);
        server.windowClosed(now);
    }

    /** Ends the point now, with what it has. */
    public void interrupt(double seconds) {
        if (!done) {
            now = seconds;
            interrupted = true;
            finish();
        }
    }

    private void finish() {
        boolean backedUp = inFlight >= maxInFlight || heldByCap > 0;
        done = true;
        if (window == null) {
            closeWindow(Map.of());
        }
        server.cutOff(now);
        // Arrivals that the cap was still holding back have waited too, and must not vanish.
        boolean cutShort = rules.pointEnded() || interrupted;
        while (cutShort
                && backedUp
                && plan.load() instanceof Load.Open
                && pacer.nextDueSeconds() < now
                && log.size() < limits.requests()) {
            double due = pacer.nextDueSeconds();
            heldByCap++;
            ended(enter(pacer.take(), due), now, Reply.empty(Status.INCOMPLETE, 0, null));
        }
        log.close();
        nextEdgeSeconds = NEVER;
    }

    /** How much of the point is done, from 0 to 1, as far as its limits tell. */
    public double progress(double seconds) {
        return Math.min(1, Math.max(seconds / limits.latestEndSeconds(), (double) ended / plan.requestLimit()));
    }

    /**
     * The result, once {@link #isDone}.
     *
     * @param known caveats that only the owner can see, such as a client that lagged
     */
    public Measurement measurement(Origin origin, Instant startedAt, ServerStats stats, Set<Caveat> known) {
        Window measured = Objects.requireNonNull(window, "the point has not ended");
        Metrics metrics = Metrics.of(log, measured, plan.objectives().slos());
        boolean unsettled = settling != null && (settling.windowStart().isEmpty() || settling.isInconclusive());
        Set<Caveat> caveats =
                Caveats.of(plan, log, measured, metrics, heldByCap, warmingUp || interrupted || unsettled);
        caveats.addAll(known);
        var requests = new EnumMap<Status, Integer>(Status.class);
        for (Status status : Status.values()) {
            requests.put(status, log.count(status));
        }
        return new Measurement(
                plan,
                origin,
                startedAt,
                measured.startSeconds(),
                measured.endSeconds(),
                now,
                metrics,
                caveats,
                rules.ending(interrupted),
                stats,
                requests,
                log.evidence().samples(),
                log.evidence().errorCounts());
    }
}
