package dev.kneecap.load.client.scrape;

import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.load.client.scrape.Scrape.Figure;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Samples a server's figures over one point's window, on a thread of its own. Only {@link #stats} blocks. */
public final class WindowSampler {
    /** A page costs the server milliseconds, so only a young window is sampled often. */
    private static final long MIN_INTERVAL_NANOS = 50_000_000;

    private static final long MAX_INTERVAL_NANOS = 1_000_000_000;
    private static final int SAMPLES_WHILE_YOUNG = 10;

    private enum Edge {
        STARTED,
        WARMED_UP,
        CLOSED
    }

    /** A gauge's samples, each of which stands for the time since the one before. */
    private static final class Average {
        double area;
        double nanos;
        double max;
    }

    private final Supplier<@Nullable Scrape> page;
    private final BlockingQueue<Edge> edges = new LinkedBlockingQueue<>();
    private final Map<Figure, Average> gauges = new EnumMap<>(Figure.class);
    private final CompletableFuture<ServerStats> stats;
    private @Nullable Scrape opening;

    /** With no reading from {@code before} the point, nothing is sampled. */
    WindowSampler(Supplier<@Nullable Scrape> page, @Nullable Scrape before) {
        this.page = page;
        opening = before;
        stats = before == null
                ? CompletableFuture.completedFuture(ServerStats.UNKNOWN)
                : CompletableFuture.supplyAsync(
                        this::sample,
                        Thread.ofPlatform().name("kneecap-metrics").daemon()::start);
    }

    public static WindowSampler none() {
        return new WindowSampler(() -> null, null);
    }

    public void started() {
        edges.add(Edge.STARTED);
    }

    /** The window starts afresh. */
    public void warmedUp() {
        edges.add(Edge.WARMED_UP);
    }

    public void closed() {
        edges.add(Edge.CLOSED);
    }

    /** Closes the window if it is still open, and waits for the last reading. */
    public ServerStats stats() {
        closed();
        return stats.join();
    }

    private ServerStats sample() {
        try {
            Edge edge = edges.take();
            while (edge != Edge.CLOSED) {
                if (edge == Edge.WARMED_UP) {
                    gauges.clear();
                    opening = page.get();
                }
                edge = sampleUntilEdge();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        Scrape closing = page.get();
        return new ServerStats(
                gauge(Figure.RUNNING),
                gauge(Figure.WAITING),
                gauge(Figure.KV_USAGE),
                growth(Figure.PREEMPTIONS, closing),
                null,
                growth(Figure.PROMPT_TOKENS, closing),
                growth(Figure.GENERATED_TOKENS, closing));
    }

    private Edge sampleUntilEdge() throws InterruptedException {
        long opened = System.nanoTime();
        long last = opened;
        while (true) {
            long interval = Math.clamp(
                    (System.nanoTime() - opened) / SAMPLES_WHILE_YOUNG, MIN_INTERVAL_NANOS, MAX_INTERVAL_NANOS);
            Edge edge = edges.poll(interval, TimeUnit.NANOSECONDS);
            if (edge != null) {
                return edge;
            }
            Scrape scrape = page.get();
            // An answer that came after the window closed may show the server already emptying.
            if (scrape != null && edges.isEmpty()) {
                long now = System.nanoTime();
                add(scrape, now - last);
                last = now;
            }
        }
    }

    private void add(Scrape scrape, long nanos) {
        scrape.figures().forEach((figure, value) -> {
            Average average = gauges.computeIfAbsent(figure, _ -> new Average());
            average.area += value * nanos;
            average.nanos += nanos;
            average.max = Math.max(average.max, value);
        });
    }

    private ServerStats.@Nullable Gauge gauge(Figure figure) {
        Average average = gauges.get(figure);
        return average == null ? null : new ServerStats.Gauge(average.area / average.nanos, average.max);
    }

    /** A counter appears when it is first used, and falls only if the server restarted. */
    private @Nullable Long growth(Figure figure, @Nullable Scrape closing) {
        Double end = closing == null ? null : closing.figures().get(figure);
        if (end == null || opening == null) {
            return null;
        }
        long growth = Math.round(end - opening.figures().getOrDefault(figure, 0.0));
        return growth < 0 ? null : growth;
    }
}
