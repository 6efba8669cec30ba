package dev.kneecap.load.client;

import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.log.RequestLog;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointDroppedException;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.load.client.http.Connections;
import dev.kneecap.load.client.http.Endpoint;
import dev.kneecap.load.client.request.LengthCorrection;
import dev.kneecap.load.client.request.PromptFeed;
import dev.kneecap.load.client.scrape.ServerView;
import dev.kneecap.load.client.scrape.WindowSampler;
import dev.kneecap.load.text.Tokenizer;
import io.vertx.core.Context;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Prepares each point, hands it to the measuring loop, and watches it from the calling thread. */
final class PointRunner {
    private static final long WATCH_MILLIS = 100;
    private static final long READY_POLL_MILLIS = 2;
    /** An open loop starts with the prompts of this many seconds in hand. */
    private static final double PROMPT_LEAD_SECONDS = 2;

    private final Session session;
    private final Workload workload;
    private final Tokenizer tokenizer;
    private final LengthCorrection correction;
    private final @Nullable ServerView view;
    private final Watcher watcher;
    private final Context loop;
    /** Stays set, so that a run drops one point at most. */
    private boolean mended;

    private boolean loadLeftOver;
    private boolean threadInterrupted;

    PointRunner(
            Session session,
            Workload workload,
            Tokenizer tokenizer,
            LengthCorrection correction,
            @Nullable ServerView view,
            Watcher watcher) {
        this.session = session;
        this.workload = workload;
        this.tokenizer = tokenizer;
        this.correction = correction;
        this.view = view;
        this.watcher = watcher;
        loop = session.endpoint().loops().measuring();
    }

    Measurement measure(PointPlan plan) {

        try {
            mended |= correction.hasMendedBadStart();
            // The queue that prompts of the wrong length leave behind can spoil all of a point.
            BooleanSupplier spoilt = () -> !mended && correction.hasMendedBadStart();
            Measurement point = inAnyFormat(plan, spoilt);
            if (spoilt.getAsBoolean() && !isInterrupted()) {
                mended = true;
                throw new PointDroppedException(point);
            }
            return point;
        } finally {
            if (threadInterrupted) {
                threadInterrupted = false;
                Thread.currentThread().interrupt();
            }
        }
    }

    private Measurement inAnyFormat(PointPlan plan, BooleanSupplier spoilt) {
        try {
            return attempt(plan, spoilt);
        } catch (Session.FormatChanged _) {
            return attempt(plan, spoilt);
        }
    }

    private Measurement attempt(PointPlan plan, BooleanSupplier spoilt) {
        var connections = new Connections(session.endpoint(), loop);
        WindowSampler sampler = WindowSampler.none();
        boolean fresh = session.config().freshPrompts();
        try (var feed = new PromptFeed(workload, plan, promptsNeeded(plan), tokenizer, fresh, correction)) {
            boolean ready = awaitServerAndPrompts(feed);
            // The page comes first, while a server with a thread for each connection still has one to spare.
            if (ready && view != null) {
                sampler = view.sampler();
            }
            ready = ready && connect(plan, connections);
            if (!ready) {
                feed.stop();
            }
            boolean begin = ready;
            var point = new LivePoint(session, plan, feed, connections, sampler);
            loop.runOnContext(_ -> point.start(begin));
            while (!awaitBriefly(point.over())) {
                watcher.progress(point.progress());
                if (isInterrupted() || spoilt.getAsBoolean()) {
                    loop.runOnContext(_ -> point.interrupt());
                    feed.stop();
                }
            }
            loadLeftOver = point.abandonedRequests();
            return point.measurement();
        } finally {
            loop.runOnContext(_ -> connections.close());
            var _ = sampler.stats();
        }
    }

    /** False if the run was interrupted meanwhile. */
    private boolean awaitServerAndPrompts(PromptFeed feed) {
        try {
            if (loadLeftOver && view != null) {
                view.awaitDrained(this::isInterrupted);
            }
            while (!feed.isReady() && !isInterrupted()) {
                Thread.sleep(READY_POLL_MILLIS);
            }
        } catch (InterruptedException e) {
            threadInterrupted = true;
        }
        return !isInterrupted();
    }

    /** Opens the first connections, which would otherwise be timed as the server's delay. False if interrupted. */
    private boolean connect(PointPlan plan, Connections connections) {
        var connected = new CompletableFuture<Boolean>();
        loop.runOnContext(_ -> connections
                .prepare(sentAtOnce(plan))
                .onComplete(
                        _ -> connected.complete(true),
                        fault -> connected.completeExceptionally(Endpoint.unreachable(session.config(), fault))));
        while (!awaitBriefly(connected)) {
            if (isInterrupted()) {
                return false;
            }
        }
        return true;
    }

    private static int sentAtOnce(PointPlan plan) {
        int requests = switch (plan.load()) {
            case Load.Closed closed when plan.timing().rampUpSeconds() == 0 -> closed.maxConcurrency();
            case Load.Burst burst -> burst.requests();
            default -> 1;
        };
        return Math.max(1, Math.min(requests, plan.requestLimit()));
    }

    private static int promptsNeeded(PointPlan plan) {
        double rate = plan.load() instanceof Load.Rate || plan.load() instanceof Load.Replay
                ? plan.load().value()
                : 0;
        double lead = Math.min(Math.ceil(PROMPT_LEAD_SECONDS * rate), plan.requestLimit());
        return Math.max(sentAtOnce(plan), (int) Math.min(lead, RequestLog.MAX_REQUESTS));
    }

    private boolean isInterrupted() {
        return threadInterrupted || watcher.isInterrupted();
    }

    /** Whether it is done; its fault is thrown here. */
    private boolean awaitBriefly(CompletableFuture<Boolean> work) {
        try {
            return work.get(WATCH_MILLIS, TimeUnit.MILLISECONDS);
        } catch (TimeoutException notYet) {
            return false;
        } catch (InterruptedException e) {
            threadInterrupted = true;
            return false;
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException fault ? fault : new IllegalStateException(e.getCause());
        }
    }
}
