package dev.kneecap.load.client.http;

import dev.kneecap.analysis.point.TargetFailedException;
import dev.kneecap.load.client.config.ClientConfig;
import dev.kneecap.load.client.config.UrlOrigin;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientConnection;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpConnectOptions;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.SocketAddress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** A server that has been found and reached. Its name is looked up once, so that no request waits for DNS. */
public final class Endpoint {
    /** The usual 64 KiB would throttle the streams that share a long-distance connection. */
    private static final int HTTP2_WINDOW_BYTES = 16 << 20;
    /** What servers commonly allow on an HTTP/2 connection. */
    private static final int MAX_STREAMS_PER_CONNECTION = 100;

    private static final int MAX_HEADER_BYTES = 64 << 10;

    private final EventLoops loops;
    private final ClientConfig config;
    private final HttpClientAgent agent;
    private final HttpConnectOptions address;
    private final MultiMap headers = MultiMap.caseInsensitiveMultiMap();
    private volatile int streamsPerConnection = 1;

    private Endpoint(EventLoops loops, ClientConfig config, HttpClientAgent agent, InetAddress ip) {
        this.loops = loops;
        this.config = config;
        this.agent = agent;
        UrlOrigin origin = config.origin();
        address = new HttpConnectOptions()
                .setServer(SocketAddress.inetSocketAddress(new InetSocketAddress(ip, origin.port())))
                .setHost(origin.host().contains(":") ? "[" + origin.host() + "]" : origin.host())
                .setPort(origin.port());
        // Without this a proxy may compress, and so hold tokens back.
        headers.set(HttpHeaders.ACCEPT_ENCODING, "identity");
        config.headers().forEach((name, value) -> headers.set(name, value.reveal()));
    }

    /** Takes the first of the host's addresses that accepts a connection. */
    public static Endpoint reach(EventLoops loops, ClientConfig config) {
        HttpClientAgent agent = loops.aside().owner().createHttpClient(options(config));
        Throwable failure = null;
        for (InetAddress ip : addresses(config)) {
            var endpoint = new Endpoint(loops, config, agent, ip);
            var connected = new CompletableFuture<Boolean>();
            loops.aside()
                    .runOnContext(_ -> endpoint.connect()
                            .onSuccess(HttpClientConnection::close)
                            .onComplete(_ -> connected.complete(true), connected::completeExceptionally));
            try {
                var _ = connected.join();
                return endpoint;
            } catch (CompletionException e) {
                failure = failure == null ? e.getCause() : failure;
            }
        }
        throw unreachable(config, Objects.requireNonNull(failure));
    }

    private static InetAddress[] addresses(ClientConfig config) {
        try {
            return InetAddress.getAllByName(config.origin().host());
        } catch (UnknownHostException e) {
            throw new TargetFailedException("cannot reach " + config.target() + ": the host name is not known", e);
        }
    }

    public static TargetFailedException unreachable(ClientConfig config, Throwable cause) {
        return new TargetFailedException(
                "cannot reach " + config.target() + ": " + config.redactor().message(NetworkFaults.describe(cause)));
    }

    private static HttpClientOptions options(ClientConfig config) {
        boolean tls = config.origin().tls();
        boolean http2 = tls && config.http2();
        int connectMillis = Math.clamp(Math.round(1000 * config.timeouts().connectSeconds()), 1, Integer.MAX_VALUE);
        var options = new HttpClientOptions()
                .setSsl(tls)
                .setUseAlpn(http2)
                .setProtocolVersion(http2 ? HttpVersion.HTTP_2 : HttpVersion.HTTP_1_1)
                .setTrustAll(!config.verify())
                .setVerifyHost(config.verify())
                .setConnectTimeout(connectMillis)
                .setSslHandshakeTimeout(connectMillis)
                .setSslHandshakeTimeoutUnit(TimeUnit.MILLISECONDS)
                .setMaxHeaderSize(MAX_HEADER_BYTES)
                .setHttp2ConnectionWindowSize(HTTP2_WINDOW_BYTES);
        options.getInitialSettings().setInitialWindowSize(HTTP2_WINDOW_BYTES);
        return options;
    }

    /** The connection belongs to the loop that asks for it. */
    Future<HttpClientConnection> connect() {
        // Vert.x puts no limit on the wait for an HTTP/2 server's settings, which follows the other two.
        long millis = Math.round(3000 * config.timeouts().connectSeconds()) + 1;
        Future<HttpClientConnection> connecting = agent.connect(address);
        return (config.origin().tls() ? connecting.timeout(millis, TimeUnit.MILLISECONDS) : connecting).map(opened -> {
            streamsPerConnection = Math.clamp(opened.maxActiveStreams(), 1, MAX_STREAMS_PER_CONNECTION);
            return opened;
        });
    }

    /** What the latest connection allowed. */
    int streamsPerConnection() {
        return streamsPerConnection;
    }

    MultiMap headers() {
        return headers;
    }

    public EventLoops loops() {
        return loops;
    }

    public ClientConfig config() {
        return config;
    }
}
