package dev.kneecap.load.client;

import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.log.Reply;
import dev.kneecap.analysis.metrics.Quantity;
import dev.kneecap.analysis.metrics.View;
import dev.kneecap.analysis.point.Driver;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Server;
import dev.kneecap.analysis.stats.Percentile;
import dev.kneecap.analysis.stats.Summary;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.load.client.http.Call;
import dev.kneecap.load.client.http.Connections;
import dev.kneecap.load.client.http.EventLoops;
import dev.kneecap.load.client.reply.ReplyReader;
import dev.kneecap.load.client.request.Conversation;
import dev.kneecap.load.client.request.PromptFeed;
import dev.kneecap.load.client.request.RequestBodies;
import dev.kneecap.load.client.scrape.WindowSampler;
import io.vertx.core.Vertx;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Runs one point's {@link Driver} against the wall clock. Unless a method says otherwise, it is for the measuring loop. */
final class LivePoint implements Server {
    private static final double TICK_SECONDS = 0.02;
    private static final int TICKS_PER_TIMEOUT_CHECK = 5;
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private final Session session;
    private final EventLoops loops;
    private final PromptFeed feed;
    private final Connections connections;
    private final WindowSampler sampler;
    private final Driver driver;
    private final RequestBodies bodies;
    private final String uri;
    private final ClientLag lag = new ClientLag();
    private final Map<Integer, Exchange> inFlight = new LinkedHashMap<>();
    private final CompletableFuture<Boolean> over = new CompletableFuture<>();

    private byte[] scratch = new byte[8192];
    private Instant startedAt = Instant.now();
    private long startNanos = System.nanoTime();
    private long startCpuNanos;
    private double busySeconds;
    private double tickDueSeconds = TICK_SECONDS;
    private @Nullable Future<?> alarm;
    private double alarmSeconds = Double.POSITIVE_INFINITY;
    private boolean advancing;
    private boolean abandonedRequests;
    private volatile double progress;

    /** For any thread. */
    LivePoint(Session session, PointPlan plan, PromptFeed feed, Connections connections, WindowSampler sampler) {
        this.session = session;
        this.feed = feed;
        this.connections = connections;
        this.sampler = sampler;
        loops = session.endpoint().loops();
        bodies = new RequestBodies(session.config(), session.model(), session.format());
        uri = session.config().requestUri(session.format().route());
        driver = new Driver(plan, feed, _ -> this);
    }

    /** A point that is not {@code ready} was interrupted before it began, and ends with nothing sent. */
    void start(boolean ready) {
        loops.measuring().exceptionHandler(this::abort);
        sampler.started();
        startedAt = Instant.now();
        startCpuNanos = THREADS.getCurrentThreadCpuTime();
        startNanos = System.nanoTime();
        if (ready) {
            scheduleTick(0);
            advance();
        } else {
            interrupt();
        }
    }

    double now() {
        return (System.nanoTime() - startNanos) / 1e9;
    }

    /** Lets the driver do what is due, and sets the alarm for what comes next. */
    private void advance() {
        if (advancing || over.isDone()) {
            return;
        }
        advancing = true;
        try {
            double now = now();
            if (driver.nextEventSeconds() <= now) {
                driver.advanceTo(now);
            }
            if (driver.isDone()) {
                finish();
            } else {
                setAlarm(driver.nextEventSeconds());
            }
        } catch (RuntimeException fault) {
            abort(fault);
        } finally {
            advancing = false;
        }
    }

    private void setAlarm(double seconds) {
        if (seconds >= alarmSeconds) {
            return;
        }
        cancelAlarm();
        alarmSeconds = seconds;
        Runnable ring = () -> {
            alarmSeconds = seconds == alarmSeconds ? Double.POSITIVE_INFINITY : alarmSeconds;
            advance();
        };
        double wait = seconds - now();
        if (wait > 0) {
            alarm = loops.after(wait, ring);
        } else {
            loops.measuring().runOnContext(_ -> ring.run());
        }
    }

    private void cancelAlarm() {
        if (alarm != null) {
            alarm.cancel(false);
            alarm = null;
        }
    }

    private void scheduleTick(int count) {
        tickDueSeconds = now() + TICK_SECONDS;
        var _ = loops.after(TICK_SECONDS, () -> tick(count + 1));
    }

    private void tick(int count) {
        if (over.isDone()) {
            return;
        }
        double now = now();

        lag.ticked(TICK_SECONDS, now - tickDueSeconds);
        progress = driver.progress(now);
        scheduleTick(count);
        if (count % TICKS_PER_TIMEOUT_CHECK == 0) {
            for (Exchange exchange : List.copyOf(inFlight.values())) {
                exchange.checkTimeout(session.config().timeouts(), now);
            }
        }
    }

    @Override
    public void send(int id, Request request, double now) {
        var reader = new ReplyReader(session.readers(), request.next() != null);
        var exchange = new Exchange(this, id, request, feed.conversationOf(request), reader, now);
        inFlight.put(id, exchange);
        exchange.start();
        lag.sent(now() - now);
    }

    Call callFor(Conversation conversation, Request request, Call.Listener listener) {
        return new Call(connections, uri, bodies.next(conversation, request), listener);
    }

    /** Room for bytes that are used up before the next read. */
    byte[] scratch(int length) {
        if (scratch.length < length) {
            scratch = new byte[length];
        }
        return scratch;
    }

    Vertx vertx() {
        return loops.measuring().owner();
    }

    void accepted() {
        session.accepted();
    }

    void exhausted() {
        lag.exhausted();
    }

    void firstToken(int id, double now) {
        driver.firstToken(id, now);
        if (driver.nextEventSeconds() <= now) {
            setAlarm(now);
        }
    }

    void ended(Exchange exchange) {
        inFlight.remove(exchange.id);
        double now = now();
        Reply reply = replyOf(exchange, now);
        Request.Turn next = exchange.request.next();
        if (reply.failure() != null) {
            abandonedRequests |= reply.failure().httpStatus() == 0;
            RuntimeException fatal = session.verdictOn(reply.failure());
            if (fatal != null) {
                abort(fatal);
                return;
            }
        } else if (next != null) {
            feed.answered(exchange.conversation, exchange.reader.content(), reply.outputTokens(), next.request());
        }
        driver.ended(exchange.id, now, reply);
        advance();
    }

    private Reply replyOf(Exchange exchange, double now) {
        int serverTokens = exchange.reader.serverPromptTokens();
        if (serverTokens > 0) {
            feed.counted(exchange.conversation, serverTokens);
        }
        return exchange.reader.reply(feed.expectedTokens(exchange.conversation), now);
    }

    @Override
    public Map<Integer, Integer> chunksReceived() {
        var chunks = new HashMap<Integer, Integer>();
        inFlight.forEach((id, exchange) -> chunks.put(id, exchange.reader.chunks()));
        return chunks;
    }

    @Override
    public void cutOff(double now) {
        stopClocks();
        for (Exchange exchange : dropInFlight()) {
            driver.ended(exchange.id, now, replyOf(exchange, now));
        }
    }

    private List<Exchange> dropInFlight() {
        List<Exchange> dropped = List.copyOf(inFlight.values());
        inFlight.clear();
        dropped.forEach(Exchange::cutOff);
        abandonedRequests |= !dropped.isEmpty();
        return dropped;
    }

    /** A stall that lasted until the end has had no tick to show it. */
    private void stopClocks() {
        lag.ticked(0, Math.max(0, now() - tickDueSeconds));
        busySeconds = (THREADS.getCurrentThreadCpuTime() - startCpuNanos) / 1e9;
    }

    @Override
    public void windowOpened(double now) {
        if (now > 0) {
            sampler.warmedUp();
        }
    }

    @Override
    public void windowClosed(double now) {
        sampler.closed();
    }

    void interrupt() {
        if (!over.isDone()) {
            driver.interrupt(now());
            finish();
        }
    }

    private void finish() {
        cancelAlarm();
        connections.close();
        over.complete(true);
    }

    private void abort(Throwable fault) {
        over.completeExceptionally(fault);
        cancelAlarm();
        var _ = dropInFlight();
        connections.close();
    }

    /** For any thread. */
    CompletableFuture<Boolean> over() {
        return over;
    }

    /** For any thread. */
    double progress() {
        return progress;
    }

    /** Whether the server may still be working on requests of this point. For any thread, once it is over. */
    boolean abandonedRequests() {
        return abandonedRequests;
    }

    /** For any thread, once the point is over. */
    Measurement measurement() {
        Measurement measured = driver.measurement(Origin.MEASURED, startedAt, sampler.stats(), Set.of());
        Summary ttftMs = measured.metrics().summary(Quantity.TIME_TO_FIRST_TOKEN_MS, View.TOTAL);
        double ttftSeconds = ttftMs.isEmpty() ? 0 : ttftMs.percentile(Percentile.P50) / 1000;
        return lag.distorted(measured.seconds(), busySeconds, feed.waitedSeconds(), ttftSeconds)
                ? driver.measurement(Origin.MEASURED, startedAt, measured.server(), Set.of(Caveat.CLIENT_LIMITED))
                : measured;
    }
}
