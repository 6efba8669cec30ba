package dev.kneecap.load.client;

import static dev.kneecap.load.client.ScriptedHttpServer.measure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.TargetFailedException;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.load.client.config.ClientConfig;
import dev.kneecap.load.client.config.Timeouts;
import dev.kneecap.load.client.reply.Events;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.PfxOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** TLS and HTTP/2, against a loopback server with a certificate of its own making. */
@Timeout(60)
class TlsTest {
    private static final String PASSWORD = "for-tests";
    private static final int STREAMS_PER_CONNECTION = 10;

    private static Path keys;

    private final Vertx vertx = Vertx.vertx();
    private final List<HttpServerRequest> posts = new CopyOnWriteArrayList<>();

    @BeforeAll
    static void makeCertificate(@TempDir Path folder) throws Exception {
        keys = folder.resolve("keys.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        Process process = new ProcessBuilder(
                        keytool,
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=localhost",
                        "-storepass",
                        PASSWORD,
                        "-keystore",
                        keys.toString())
                .start();
        assertThat(process.waitFor()).isZero();
    }

    @AfterEach
    void stop() {
        vertx.close().await();
    }

    private ClientConfig.Builder serve(boolean http2, Handler<HttpServerRequest> onPost) {
        var options = new HttpServerOptions()
                .setSsl(true)
                .setUseAlpn(http2)
                .setInitialSettings(new Http2Settings().setMaxConcurrentStreams(STREAMS_PER_CONNECTION))
                .setKeyCertOptions(new PfxOptions().setPath(keys.toString()).setPassword(PASSWORD));
        int port = vertx.createHttpServer(options)
                .exceptionHandler(_ -> {})
                .connectionHandler(connection -> connection.exceptionHandler(_ -> {}))
                .requestHandler(request -> {
                    if (request.path().endsWith("completions")) {
                        posts.add(request);
                        request.response().setChunked(true);
                        request.body().onSuccess(_ -> onPost.handle(request));
                    } else {
                        request.response().setStatusCode(404).end();
                    }
                })
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
        return ClientConfig.builder("https://127.0.0.1:" + port).model("m").timeouts(Timeouts.DEFAULTS.withConnect(20));
    }

    private static void succeed(HttpServerRequest request) {
        request.response().end(Events.content("a") + Events.usage(1) + Events.DONE);
    }

    private List<HttpConnection> connections() {
        return posts.stream().map(HttpServerRequest::connection).distinct().toList();
    }

    @Test
    void anUntrustedCertificateFailsAtOnce() {
        ClientConfig.Builder config = serve(true, TlsTest::succeed);
        assertThatThrownBy(() -> measure(config, new Load.Burst(1)))
                .isInstanceOf(TargetFailedException.class)
                .hasMessageContainingAll("certificate is not trusted", "verify=false");
        assertThat(posts).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"true, true, HTTP_2, 3", "true, false, HTTP_1_1, 25", "false, true, HTTP_1_1, 25"})
    void everyStreamIsOpenAtOnce(boolean serverHas, boolean clientOffers, HttpVersion version, int connections) {
        var held = new ArrayList<HttpServerRequest>();
        ClientConfig.Builder config = serve(serverHas, request -> {
            held.add(request);
            if (held.size() == 25) {
                held.forEach(TlsTest::succeed);
                held.clear();
            }
        });
        Measurement point =
                measure(config.verify(false).http2(clientOffers), new Load.Concurrent(25), new Rule.MaxRequests(100));
        assertThat(point.requests(Status.SUCCESSFUL)).isEqualTo(100);
        assertThat(posts).allMatch(request -> request.version() == version);
        assertThat(connections()).hasSize(connections);
    }

    @Test
    void onlyARefusedStreamIsSentAgain() {
        ClientConfig.Builder config = serve(true, request -> {
            switch (posts.size()) {
                case 1 -> request.response().reset(7);
                case 3 -> request.response().reset(2);
                case 4 -> {
                    request.connection().shutdown();
                    succeed(request);
                }
                default -> succeed(request);
            }
        });
        Measurement point = measure(config.verify(false), new Load.Synchronous(), new Rule.MaxRequests(5));
        assertThat(point.errorCounts()).isEqualTo(Map.of("no reply: the server reset the stream (code 2)", 1));
        assertThat(posts).hasSize(6);
    }

    @Test
    void streamsThatTimeOutAreCancelledAndGiveTheirPlacesBack() throws InterruptedException {
        var closed = new CountDownLatch(20);
        ClientConfig.Builder config = serve(true, request -> {
            request.response().closeHandler(_ -> closed.countDown()).write(Events.content("a"));
        });
        config.verify(false).timeouts(new Timeouts(20, 20, 0.1));
        Measurement point = measure(config, new Load.Concurrent(10), new Rule.MaxRequests(20));
        assertThat(point.errorCounts()).isEqualTo(Map.of("timed out: no further token in 0.1 s", 20));
        assertThat(connections()).hasSize(1);
        closed.await();
    }
}
