package dev.kneecap.load.client.scrape;

import dev.kneecap.analysis.point.TargetFailedException;
import dev.kneecap.load.client.config.Route;
import dev.kneecap.load.client.http.Pages;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A server's metrics page over a whole run. One thread at a time uses it. */
public final class ServerView {
    private static final double TIMEOUT_SECONDS = 3;
    private static final double MAX_DRAIN_SECONDS = 60;
    private static final Duration DRAIN_POLL = Duration.ofMillis(50);
    /** Time for a server that shows no figures to notice closed connections, which it does at its next step. */
    private static final Duration BLIND_PAUSE = Duration.ofMillis(500);

    private final Pages pages;
    private boolean absent;
    private boolean showsItsLoad;
    private boolean timedOut;
    /** What other users had on the server before the latest point. */
    private double otherLoad;

    public ServerView(Pages pages) {
        this.pages = pages;
    }

    /** Null if the server has no figures, or did not give them this time. */
    @Nullable
    Scrape read() {
        if (absent) {
            return null;
        }
        timedOut = false;
        try {
            Pages.Page page = pages.get(Route.METRICS, TIMEOUT_SECONDS);
            absent = !page.isOk() && Set.of(401, 403, 404, 405, 501).contains(page.status());
            return page.isOk() ? Scrape.parse(page.text()) : null;
        } catch (IOException busyOrGone) {
            timedOut = busyOrGone.getCause() instanceof TimeoutException;
            return null;
        }
    }

    /** Reads the counters, and so comes right before a point's first request. */
    public WindowSampler sampler() {
        Scrape before = read();
        if (before == null) {
            pages.hangUp();
        } else {
            otherLoad = before.load();
            showsItsLoad = before.figures().containsKey(Scrape.Figure.RUNNING);
        }
        return new WindowSampler(this::read, before);
    }

    /** Waits until the server has dropped the requests that the latest point abandoned, or the run is interrupted. */
    public void awaitDrained(BooleanSupplier interrupted) throws InterruptedException {
        long from = System.nanoTime();
        while (!interrupted.getAsBoolean()) {
            Scrape scrape = read();
            // A page that used to come, and now takes too long, is stuck behind the very load that is awaited.
            if (scrape == null ? !(timedOut && showsItsLoad) : !scrape.figures().containsKey(Scrape.Figure.RUNNING)) {
                Thread.sleep(BLIND_PAUSE);
                return;
            }
            if (scrape != null && scrape.load() <= otherLoad) {
                return;
            }
            if (System.nanoTime() - from > MAX_DRAIN_SECONDS * 1e9) {
                throw new TargetFailedException(
                        "the server still holds %s requests %.0f s after the last point closed its streams, and they would distort the next"
                                .formatted(scrape == null ? "its" : Math.round(scrape.load()), MAX_DRAIN_SECONDS));
            }
            Thread.sleep(DRAIN_POLL);
        }
    }
}
