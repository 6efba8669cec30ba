package dev.kneecap.load.serve;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import java.util.function.Function;

/** Reads request bodies, within a limit for each and a limit for all that are in memory at once. */
final class Bodies {
    /** Over three million tokens of English. */
    static final int MAX_BYTES = 16 << 20;

    private static final long MAX_HELD_BYTES = 256 << 20;

    private long heldBytes;

    /** The body counts as held until what {@code use} makes of it is complete. */
    <T> Future<T> read(HttpServerRequest request, Function<Buffer, Future<T>> use) {
        Buffer body = Buffer.buffer();
        Promise<Buffer> whole = Promise.promise();
        request.handler(chunk -> {
            if (body.length() + chunk.length() > MAX_BYTES) {
                whole.tryFail(new Refusal(Refusal.TOO_LARGE, "the body is larger than " + (MAX_BYTES >> 20) + " MiB"));
            } else if (heldBytes + chunk.length() > MAX_HELD_BYTES) {
                whole.tryFail(new Refusal(
                        Refusal.OVERLOADED,
                        "more than " + (MAX_HELD_BYTES >> 20) + " MiB of requests are waiting to be read"));
            } else {
                heldBytes += chunk.length();
                body.appendBuffer(chunk);
            }
        });
        request.endHandler(_ -> whole.tryComplete(body));
        request.exceptionHandler(whole::tryFail);
        return whole.future().compose(use).andThen(_ -> {
            heldBytes -= body.length();
            // The rest of a refused body is dropped as it arrives, so that its sender gets to read the reply.
            if (!request.isEnded()) {
                request.handler(null).endHandler(null);
            }
        });
    }
}
