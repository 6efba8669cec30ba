package dev.kneecap.load.serve;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.sim.batch.Deployment;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/**
 * An OpenAI-compatible server whose replies take the time that the simulator gives them.
 *
 * <p>One event loop runs the scheduler and every connection, so nothing in this package needs a lock. Only the parsing
 * and tokenising of requests happens on other threads.
 */
public final class SimulatedEndpoint implements AutoCloseable {
    private static final int MAX_STREAMS_PER_CONNECTION = 100_000;

    private final Vertx vertx;
    private final int port;

    private SimulatedEndpoint(Vertx vertx, int port) {
        this.vertx = vertx;
        this.port = port;
    }

    /** Listens on the port, or on a free one if it is 0. Warnings go to standard error. */
    public static SimulatedEndpoint start(Deployment deployment, String host, int port) {
        return start(deployment, host, port, System.err::println);
    }

    public static SimulatedEndpoint start(Deployment deployment, String host, int port, Consumer<String> warnings) {
        BadInputException.require(port >= 0 && port <= 0xFFFF, "the port must be from 0 to 65535, not " + port);
        var address = new InetSocketAddress(host, port);
        BadInputException.require(!address.isUnresolved(), "cannot listen on " + host + ": unknown host");

        Vertx vertx = Vertx.vertx(new VertxOptions()
                .setEventLoopPoolSize(1)
                .setWorkerPoolSize(Math.max(2, Runtime.getRuntime().availableProcessors() / 2))
                .setFileSystemOptions(new FileSystemOptions()
                        .setClassPathResolvingEnabled(false)
                        .setFileCachingEnabled(false)));
        try {
            warmUp(vertx);
            return new SimulatedEndpoint(
                    vertx, listen(vertx, deployment, address, warnings).actualPort());
        } catch (CompletionException | IOException e) {
            vertx.close().await();
            String cause = Objects.requireNonNullElse(e.getCause(), e).getMessage();
            throw new BadInputException("cannot listen on " + host + " port " + port + ": " + cause, e);
        }
    }

    private static HttpServer listen(
            Vertx vertx, Deployment deployment, InetSocketAddress address, Consumer<String> warnings) {
        var server = new RealTimeServer(deployment, new LoopClock(vertx), warnings);
        return vertx.createHttpServer(options())
                .requestHandler(new Routes(vertx, deployment, server))
                // A client that goes away is routine, and its request's close handler does what is needed.
                .exceptionHandler(_ -> {})
                .listen(SocketAddress.inetSocketAddress(address))
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }

    /** Loading classes would add many steps' time to the first request, so a throwaway server takes that one. */
    private static void warmUp(Vertx vertx) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        HttpServer scratch =
                listen(vertx, Deployment.of("llama-3.1-8b", "h100"), new InetSocketAddress(loopback, 0), _ -> {});
        String body = """
                {"messages": [{"content": "%s"}], "max_tokens": 2, "stream": true,
                 "stream_options": {"include_usage": true, "continuous_usage_stats": true}}""".formatted("warm up ".repeat(1000));
        String head = "POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: ";
        try (var socket = new Socket(loopback, scratch.actualPort())) {
            socket.getOutputStream().write((head + body.length() + "\r\n\r\n" + body).getBytes(StandardCharsets.UTF_8));
            socket.getInputStream().transferTo(OutputStream.nullOutputStream());
        }
        scratch.close().await();
    }

    /** HTTP/2's usual limits would cap a load generator's streams, and drop it when it cuts them off all at once. */
    private static HttpServerOptions options() {
        return new HttpServerOptions()
                .setHandle100ContinueAutomatically(true)
                .setInitialSettings(new Http2Settings().setMaxConcurrentStreams(MAX_STREAMS_PER_CONNECTION))
                .setHttp2RstFloodMaxRstFramePerWindow(MAX_STREAMS_PER_CONNECTION);
    }

    public int port() {
        return port;
    }

    /** Drops every connection, finished or not. */
    @Override
    public void close() {
        vertx.close().await();
    }

    private record LoopClock(Vertx vertx, long startNanos) implements RealTimeServer.Clock {
        LoopClock(Vertx vertx) {
            this(vertx, System.nanoTime());
        }

        @Override
        public double seconds() {
            return (System.nanoTime() - startNanos) / 1e9;
        }

        @Override
        public void wakeAt(double dueSeconds, Runnable task) {
            vertx.setTimer(Math.max(1, (long) Math.ceil((dueSeconds - seconds()) * 1e3)), _ -> task.run());
        }
    }
}
