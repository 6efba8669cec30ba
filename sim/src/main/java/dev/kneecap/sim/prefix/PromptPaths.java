package dev.kneecap.sim.prefix;

import dev.kneecap.analysis.workload.Content;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.analysis.workload.Trace;
import dev.kneecap.analysis.workload.Workload;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Passes a workload's requests on, and knows the path of each of them and of their later turns. */
public final class PromptPaths implements Iterator<Request> {
    private final Iterator<Request> requests;
    private final PrefixCaching caching;
    private final long lapRequests;
    private final IdentityHashMap<Request, PromptPath> paths = new IdentityHashMap<>();
    private boolean sharing;
    private long conversations;

    public PromptPaths(Workload workload, long seed, PrefixCaching caching) {
        requests = workload.requests(seed);
        this.caching = caching;
        sharing = caching == PrefixCaching.ON;
        lapRequests = workload instanceof Trace trace ? trace.arrivals().size() : Long.MAX_VALUE;
    }

    @Override
    public boolean hasNext() {
        return requests.hasNext();
    }

    @Override
    public Request next() {
        Request request = requests.next();
        sharing |= caching == PrefixCaching.AUTO && (request.content() != null || request.next() != null);
        Request followed = sharing ? follow(request, pathOf(request)) : request;
        conversations++;
        return followed;
    }

    /** The path of a request that is being sent, which is then forgotten; null if it takes no part in the cache. */
    public @Nullable PromptPath take(Request request) {
        return sharing ? paths.remove(request) : null;
    }

    /** A copy, since a workload that repeats gives the same objects again for what are new conversations. */
    private Request follow(Request request, PromptPath path) {
        Request.Turn next = request.next();
        var copy = new Request(
                request.promptTokens(),
                request.outputTokens(),
                request.arrivalSeconds(),
                request.content(),
                next == null ? null : new Request.Turn(next.delaySeconds(), follow(next.request(), path)));
        paths.put(copy, path);
        return copy;
    }

    /** A prompt's last token is always its own, as it has to be computed to get the first token of the reply. */
    private PromptPath pathOf(Request request) {
        List<Long> ids = List.of();
        int pieceTokens = 1;
        if (request.content() instanceof Content.SharedPrefix prefix) {
            ids = List.of((long) prefix.id());
            pieceTokens = prefix.tokens();
        } else if (request.content() instanceof Content.HashedBlocks blocks) {
            ids = blocks.ids();
            pieceTokens = blocks.blockTokens();
        }
        int sharedTokens = Math.max(0, request.promptTokens() - 1);
        int shared = Math.min(ids.size(), Math.ceilDiv(sharedTokens, pieceTokens));
        long[] keys = new long[shared + 1];
        int[] ends = new int[shared + 1];
        // A trace that starts again stands for new traffic, which must not find the last lap in the cache.
        long key = conversations / lapRequests;
        for (int piece = 0; piece < shared; piece++) {
            ends[piece] = (int) Math.min(sharedTokens, (piece + 1L) * pieceTokens);
            key = mix(mix(key, ids.get(piece)), ends[piece]);
            keys[piece] = key;
        }
        keys[shared] = mix(key, ~conversations);
        ends[shared] = Integer.MAX_VALUE;
        return new PromptPath(keys, ends);
    }

    private static long mix(long key, long more) {
        return new SplittableRandom(new SplittableRandom(key).nextLong() ^ more).nextLong();
    }
}
