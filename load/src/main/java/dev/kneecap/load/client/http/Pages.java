package dev.kneecap.load.client.http;

import dev.kneecap.load.client.config.ClientConfig;
import dev.kneecap.load.client.config.Route;
import io.vertx.core.Context;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Reads a server's small pages, such as its list of models, away from the measuring loop. */
public final class Pages {
    private static final int MAX_BYTES = 16 << 20;

    public record Page(int status, String text) {
        public boolean isOk() {
            return status / 100 == 2;
        }
    }

    private final ClientConfig config;
    private final Context loop;
    private final Connections connections;

    public Pages(Endpoint endpoint) {
        config = endpoint.config();
        loop = endpoint.loops().aside();
        connections = new Connections(endpoint, loop);
    }

    /** Blocks until the page has come; the exception's message is fit to show. */
    public Page get(Route route, double timeoutSeconds) throws IOException {
        var reader = new Reader();
        var call = new Call(connections, config.requestUri(route), null, reader);
        loop.runOnContext(_ -> call.start());
        try {
            return reader.page
                    .orTimeout(Math.round(1000 * timeoutSeconds), TimeUnit.MILLISECONDS)
                    .join();
        } catch (CompletionException e) {
            loop.runOnContext(_ -> call.cancel());
            throw new IOException(
                    e.getCause() instanceof TimeoutException
                            ? "no answer in %.1f s".formatted(timeoutSeconds)
                            : config.redactor().message(NetworkFaults.describe(e)),
                    e.getCause());
        }
    }

    /** An idle connection ties up a thread on some servers. */
    public void hangUp() {
        loop.runOnContext(_ -> connections.close());
    }

    private static final class Reader implements Call.Listener {
        final CompletableFuture<Page> page = new CompletableFuture<>();
        private final Buffer body = Buffer.buffer();
        private int status;
        private @Nullable String location;

        @Override
        public void began(int status, @Nullable String location) {
            this.status = status;
            this.location = location;
        }

        @Override
        public void received(Buffer bytes) {
            if (body.length() + bytes.length() > MAX_BYTES) {
                failed(new IOException("the page is longer than %d MiB".formatted(MAX_BYTES >> 20)));
            } else {
                body.appendBuffer(bytes);
            }
        }

        @Override
        public void ended() {
            page.complete(new Page(status, location == null ? body.toString() : Call.notFollowed(location)));
        }

        @Override
        public void failed(Throwable fault) {
            page.completeExceptionally(fault);
        }
    }
}
