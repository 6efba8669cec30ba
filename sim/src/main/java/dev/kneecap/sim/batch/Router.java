package dev.kneecap.sim.batch;

import dev.kneecap.sim.prefix.PromptPath;
import java.util.LinkedHashMap;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Picks a replica. Like real routers it goes by what it has sent, and does not see into the replicas' caches. */
final class Router {
    /** A shorter match, such as a system prompt that all requests have, is no reason to choose a replica. */
    private static final double LEAST_MATCH = 0.25;

    private static final double MOST_OVER_MEAN_LOAD = 1.25;
    private static final int LOAD_SLACK = 2;
    /** For each replica: several times what a pool holds, at a trace's 512 tokens a piece. */
    private static final int REMEMBERED_PIECES = 8192;

    private final Replicas replicas;
    private final IntUnaryOperator inFlight;
    private final LinkedHashMap<Long, Integer> lastSentTo = new LinkedHashMap<>();
    private int turn;

    Router(Replicas replicas, IntUnaryOperator inFlight) {
        this.replicas = replicas;
        this.inFlight = inFlight;
    }

    int route(@Nullable PromptPath path, int promptTokens) {
        int next = turn;
        turn = (turn + 1) % replicas.count();
        return switch (replicas.routing()) {
            case ROUND_ROBIN -> next;
            case LEAST_LOADED -> leastLoaded(next);
            case PREFIX_AWARE -> path == null ? leastLoaded(next) : byPrefix(path, promptTokens, leastLoaded(next));
        };
    }

    /** Equals take turns. */
    private int leastLoaded(int from) {
        int best = from;
        int fewest = Integer.MAX_VALUE;
        for (int i = 0, at = from; i < replicas.count(); i++, at = at + 1 == replicas.count() ? 0 : at + 1) {
            int load = inFlight.applyAsInt(at);
            if (load < fewest) {
                best = at;
                fewest = load;
            }
        }
        return best;
    }

    private int byPrefix(PromptPath path, int promptTokens, int otherwise) {
        int chosen = otherwise;
        for (int piece = path.pieces() - 1; piece >= 0 && path.endToken(piece) >= LEAST_MATCH * promptTokens; piece--) {
            Integer known = lastSentTo.get(path.key(piece));
            if (known != null) {
                chosen = hasRoom(known) ? known : otherwise;
                break;
            }
        }
        for (int piece = path.pieces() - 1; piece >= 0; piece--) {
            lastSentTo.putLast(path.key(piece), chosen);
        }
        while (lastSentTo.size() > REMEMBERED_PIECES * replicas.count()) {
            lastSentTo.pollFirstEntry();
        }
        return chosen;
    }

    private boolean hasRoom(int replica) {
        double mean =
                IntStream.range(0, replicas.count()).map(inFlight).average().orElseThrow();
        return inFlight.applyAsInt(replica) < MOST_OVER_MEAN_LOAD * mean + LOAD_SLACK;
    }
}
