package dev.kneecap.sim.batch;

import dev.kneecap.analysis.point.Replies;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.sim.clock.SimulatedServer;
import dev.kneecap.sim.prefix.PromptPath;
import dev.kneecap.sim.prefix.PromptPaths;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The plain reference for replicas: each takes every one of its steps. */
final class SteppingFleet implements SimulatedServer {
    private final List<SteppingServer> servers;
    private final PromptPaths paths;
    private final Router router;
    private SteppingServer earliest;

    SteppingFleet(Deployment deployment, PromptPaths paths, Replies replies) {
        this.paths = paths;
        servers = Stream.generate(() -> new SteppingServer(deployment, replies))
                .limit(deployment.replicas().count())
                .toList();
        router = new Router(
                deployment.replicas(),
                replica -> servers.get(replica).chunksReceived().size());
    }

    @Override
    public void send(int id, Request request, double now) {
        PromptPath path = paths.take(request);
        servers.get(router.route(path, request.promptTokens())).send(id, request, path, now);
    }

    @Override
    public double startWork(double now, double horizonSeconds) {
        earliest = Collections.min(servers, Comparator.comparingDouble(server -> server.startWork(now)));
        return earliest.startWork(now);
    }

    @Override
    public void completeWork(double now) {
        earliest.completeWork(now);
    }

    @Override
    public Map<Integer, Integer> chunksReceived() {
        var chunks = new HashMap<Integer, Integer>();
        servers.forEach(server -> chunks.putAll(server.chunksReceived()));
        return chunks;
    }

    @Override
    public void cutOff(double now) {
        servers.forEach(server -> server.cutOff(now));
    }

    @Override
    public void windowOpened(double now) {
        servers.forEach(SteppingServer::windowOpened);
    }

    private ServerStats stats;

    @Override
    public void windowClosed(double now) {
        stats = new ServerStats(
                null,
                null,
                null,
                sum(server -> server.preemptions),
                sum(server -> server.recomputed),
                null,
                null,
                sum(server -> server.cachedTokens));
    }

    private long sum(ToLongFunction<SteppingServer> counter) {
        return servers.stream().mapToLong(counter).sum();
    }

    @Override
    public ServerStats stats() {
        return stats;
    }
}
