package dev.kneecap.sim.batch;

import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.sim.clock.SimulatedServer;
import dev.kneecap.sim.prefix.PromptPath;
import dev.kneecap.sim.prefix.PromptPaths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Several replicas behind a router. Any replica's reply may bring a request to any other, so none can jump ahead.
 * One that has only to decode is parked instead, and catches up in one jump when something concerns it.
 */
final class Fleet implements SimulatedServer {
    private final List<Replica> replicas = new ArrayList<>();
    private final Router router;
    private final PromptPaths paths;

    /** The replicas that something has happened to at this instant. */
    private final List<Replica> changed = new ArrayList<>();

    private Replica earliest;
    private double clockSeconds;

    Fleet(Replicas shape, PromptPaths paths, Supplier<BatchedServer> servers) {
        this.paths = paths;
        while (replicas.size() < shape.count()) {
            replicas.add(new Replica(servers.get()));
        }
        earliest = replicas.getFirst();
        router = new Router(shape, replica -> replicas.get(replica).server.inFlight());
    }

    private final class Replica {
        final BatchedServer server;
        double nextSeconds = Double.POSITIVE_INFINITY;
        boolean parked;
        double parkedSeconds;

        Replica(BatchedServer server) {
            this.server = server;
        }

        void plan(double now) {
            double quiet = server.quietSeconds(now);
            parked = quiet > 0;
            parkedSeconds = now;
            nextSeconds = parked ? now + quiet : server.startWork(now, now);
        }

        BatchedServer at(double now) {
            for (double start = parkedSeconds; parked && start < now; ) {
                start = server.startWork(start, now);
                if (start < now) {
                    server.completeWork(start);
                }
            }
            parked = false;
            changed.add(this);
            return server;
        }
    }

    @Override
    public void send(int id, Request request, double now) {
        PromptPath path = paths.take(request);
        replicas.get(router.route(path, request.promptTokens())).at(now).send(id, request, path, now);
    }

    @Override
    public double startWork(double now, double horizonSeconds) {
        while (!changed.isEmpty()) {
            changed.removeLast().plan(now);
        }
        earliest = replicas.getFirst();
        for (Replica replica : replicas) {
            earliest = replica.nextSeconds < earliest.nextSeconds ? replica : earliest;
        }
        clockSeconds = Math.min(horizonSeconds, earliest.nextSeconds);
        return earliest.nextSeconds;
    }

    @Override
    public void completeWork(double now) {
        if (earliest.parked) {
            earliest.parked = false;
            earliest.nextSeconds = earliest.server.startWork(earliest.parkedSeconds, Double.POSITIVE_INFINITY);
        } else {
            earliest.at(now).completeWork(now);
        }
    }

    @Override
    public Map<Integer, Integer> chunksReceived() {
        var chunks = new HashMap<Integer, Integer>();
        replicas.forEach(replica -> chunks.putAll(replica.at(clockSeconds).chunksReceived()));
        return chunks;
    }

    @Override
    public void cutOff(double now) {
        replicas.forEach(replica -> replica.at(now).cutOff(now));
    }

    @Override
    public void windowOpened(double now) {
        replicas.forEach(replica -> replica.at(now).windowOpened(now));
    }

    @Override
    public void windowClosed(double now) {
        replicas.forEach(replica -> replica.at(now).windowClosed(now));
    }

    /** Levels are those of one replica, and counters those of all. */
    @Override
    public ServerStats stats() {
        return new ServerStats(
                gauge(ServerStats::running),
                gauge(ServerStats::waiting),
                gauge(ServerStats::kvUsage),
                sum(ServerStats::preemptions),
                sum(ServerStats::recomputedTokens),
                sum(ServerStats::promptTokens),
                sum(ServerStats::generatedTokens),
                sum(ServerStats::cachedTokens));
    }

    private ServerStats.Gauge gauge(Function<ServerStats, ServerStats.@Nullable Gauge> level) {
        List<ServerStats.Gauge> gauges = replicas.stream()
                .map(replica -> Objects.requireNonNull(level.apply(replica.server.stats())))
                .toList();
        return new ServerStats.Gauge(
                gauges.stream().mapToDouble(ServerStats.Gauge::mean).average().orElseThrow(),
                gauges.stream().mapToDouble(ServerStats.Gauge::max).max().orElseThrow());
    }

    private long sum(Function<ServerStats, @Nullable Long> counter) {
        return replicas.stream()
                .mapToLong(replica -> Objects.requireNonNull(counter.apply(replica.server.stats())))
                .sum();
    }
}
