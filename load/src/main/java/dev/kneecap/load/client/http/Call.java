package dev.kneecap.load.client.http;

import dev.kneecap.load.client.config.ClientConfig;
import dev.kneecap.load.client.config.UrlOrigin;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.http.StreamResetException;
import java.net.URI;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP request, on its pool's loop. It goes out a second time only after a redirect, or, once, when there is proof
 * that the server never read it.
 */
public final class Call {
    private static final int MAX_REDIRECTS = 5;
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 307, 308);
    private static final long HTTP2_REFUSED_STREAM = 7;
    private static final long HTTP2_CANCEL = 8;

    /** Hears {@link #ended} or {@link #failed} once, unless the call is cancelled first. */
    public interface Listener {
        /** {@code location} is where a redirect that was not followed points. */
        void began(int status, @Nullable String location);

        void received(Buffer bytes);

        void ended();

        void failed(Throwable fault);
    }

    private final Connections pool;
    private final Listener listener;
    private final HttpMethod method;
    private String uri;
    private @Nullable Buffer body;
    private @Nullable Attempt attempt;
    private int redirects;
    private boolean resent;

    /** A GET if there is no body, and otherwise a POST. */
    public Call(Connections pool, String uri, @Nullable Buffer body, Listener listener) {
        this.pool = pool;
        this.uri = uri;
        this.body = body;
        this.listener = listener;
        method = body == null ? HttpMethod.GET : HttpMethod.POST;
    }

    /** Why a redirect is a failure. Its query may hold credentials of the server's making. */
    public static String notFollowed(String location) {
        return "a redirect to " + location.split("\\?", 2)[0] + " was not followed; if it is right, make it the target";
    }

    public void start() {
        sendOn(pool.claim());
    }

    /** Tells the server to stop, if the call has not ended. */
    public void cancel() {
        if (attempt != null) {
            attempt.abandon();
        }
    }

    private void sendOn(Link link) {
        var next = new Attempt(link);
        attempt = next;
        var options = new RequestOptions()
                .setMethod(method)
                .setURI(uri)
                .setHeaders(pool.endpoint().headers());
        link.connection().compose(connection -> connection.request(options)).onComplete(next::write, next::fail);
    }

    /** The path and query that a redirect leads to, if it may be followed. */
    private @Nullable String redirectUri(int status, @Nullable String location) {
        ClientConfig config = pool.endpoint().config();
        if (location == null
                || !REDIRECTS.contains(status)
                || !config.followRedirects()
                || redirects == MAX_REDIRECTS) {
            return null;
        }
        try {
            URI to = config.target().resolve(uri).resolve(location);
            return config.origin().equals(UrlOrigin.of(to))
                    ? to.getRawPath() + (to.getRawQuery() == null ? "" : "?" + to.getRawQuery())
                    : null;
        } catch (IllegalArgumentException malformed) {
            return null;
        }
    }

    private final class Attempt {
        private final Link link;
        private @Nullable HttpClientRequest request;
        private @Nullable Future<Void> written;
        private boolean answered;
        private boolean over;

        Attempt(Link link) {
            this.link = link;
        }

        void write(HttpClientRequest opened) {
            request = opened.exceptionHandler(this::fail);
            if (over) {
                stopStream();
                return;
            }
            link.awaitingResponse(true);
            opened.response().onComplete(this::read, this::fail);
            written = body == null ? opened.end() : opened.end(body);
        }

        private void read(HttpClientResponse response) {
            answered = true;
            link.awaitingResponse(false);
            response.exceptionHandler(this::fail);
            if (over) {
                return;
            }
            int status = response.statusCode();
            String location = status / 100 == 3 ? response.getHeader(HttpHeaders.LOCATION) : null;
            String redirect = redirectUri(status, location);
            if (redirect != null) {
                redirects++;
                uri = redirect;
                response.endHandler(_ -> end(response, Call.this::start));
                return;
            }
            body = null;
            response.handler(bytes -> {
                if (!over) {
                    listener.received(bytes);
                }
            });
            response.endHandler(_ -> end(response, listener::ended));
            listener.began(status, location);
        }

        private void end(HttpClientResponse response, Runnable then) {
            if (over) {
                return;
            }
            over = true;
            if (response.version() == HttpVersion.HTTP_1_0
                    || response.headers().contains(HttpHeaders.CONNECTION, HttpHeaders.CLOSE, true)) {
                link.close();
            }
            pool.release(link);
            then.run();
        }

        void fail(Throwable fault) {
            // The link and the write have their say first.
            pool.loop().runOnContext(_ -> {
                if (over) {
                    return;
                }
                boolean unread = wasUnread(fault);
                abandon();
                if (unread && !resent) {
                    resent = true;
                    sendOn(pool.claimNew());
                } else {
                    listener.failed(fault);
                }
            });
        }

        private boolean wasUnread(Throwable fault) {
            if (answered || link.connection().failed()) {
                return false;
            }
            return request == null
                    || written == null
                    || written.failed()
                    || link.provesUnread(request.streamId())
                    || (fault instanceof StreamResetException reset && reset.getCode() == HTTP2_REFUSED_STREAM);
        }

        void abandon() {
            if (!over) {
                over = true;
                if (request != null) {
                    stopStream();
                }
            }
        }

        private void stopStream() {
            if (request != null && request.version() == HttpVersion.HTTP_2) {
                request.reset(HTTP2_CANCEL);
                pool.release(link);
            } else {
                link.close();
            }
        }
    }
}
