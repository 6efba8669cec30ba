package dev.kneecap.load.client.http;

import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A pool of connections with no upper limit, which belongs to one event loop. Vert.x's own pool searches all its
 * connections for each request, and cannot open them ahead of the clock.
 */
public final class Connections {
    private final Endpoint endpoint;
    private final Context loop;
    private final Set<Link> open = new HashSet<>();
    /** An entry for each call that a link has room for. The last one used goes first, as it is least likely stale. */
    private final Deque<Link> places = new ArrayDeque<>();

    private int repliesPerConnection = Integer.MAX_VALUE;

    public Connections(Endpoint endpoint, Context loop) {
        this.endpoint = endpoint;
        this.loop = loop;
    }

    /** Makes room for this many calls. It fails only if no connection at all could be made. */
    public Future<?> prepare(int calls) {
        var connecting = new ArrayList<Future<?>>();
        while (places.size() < calls) {
            connecting.add(openLink().connection());
        }
        return Future.join(connecting).transform(_ -> Future.any(connecting));
    }

    Link claim() {
        for (Link link = places.poll(); link != null; link = places.poll()) {
            if (link.claim()) {
                return link;
            }
        }
        return claimNew();
    }

    Link claimNew() {
        Link link = openLink();
        places.pop();
        var _ = link.claim();
        return link;
    }

    private Link openLink() {
        var link = new Link(endpoint, replies -> repliesPerConnection = replies, open::remove);
        if (!link.connection().failed()) {
            open.add(link);
        }
        for (int place = endpoint.streamsPerConnection(); place > 0; place--) {
            places.push(link);
        }
        return link;
    }

    void release(Link link) {
        if (link.release(repliesPerConnection)) {
            places.push(link);
        }
    }

    public void close() {
        List.copyOf(open).forEach(Link::close);
        places.clear();
    }

    Endpoint endpoint() {
        return endpoint;
    }

    Context loop() {
        return loop;
    }
}
