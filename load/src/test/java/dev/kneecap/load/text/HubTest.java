package dev.kneecap.load.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.kneecap.analysis.BadInputException;
import dev.kneecap.load.net.WebProxy;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HubTest {
    private static final String TOKEN = "hf_secret";
    private static final String COMMIT = "0123456789abcdef0123456789abcdef01234567";

    @TempDir
    Path home;

    private final Map<String, String> environment = new HashMap<>();
    private final List<HttpServer> servers = new ArrayList<>();
    /** Each request's path and Authorization header. */
    private final List<String> seen = new CopyOnWriteArrayList<>();

    @AfterEach
    void stop() {
        servers.forEach(server -> server.stop(0));
    }

    private String serve(HttpHandler handler) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                seen.add(exchange.getRequestURI() + " "
                        + exchange.getRequestHeaders().getFirst("Authorization"));
                handler.handle(exchange);
            }
        });
        server.start();
        servers.add(server);
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private void hub(HttpHandler handler) throws IOException {
        environment.putAll(Map.of("HF_ENDPOINT", serve(handler), "HF_HOME", home.toString(), "HF_TOKEN", TOKEN + "\n"));
    }

    private static void reply(HttpExchange exchange, int status, String body) throws IOException {
        byte[] bytes = body.getBytes(StandardCharsets.UTF_8);
        exchange.sendResponseHeaders(status, bytes.length);
        exchange.getResponseBody().write(bytes);
    }

    private static void redirect(HttpExchange exchange, String location, String commit) throws IOException {
        exchange.getResponseHeaders().add("Location", location);
        exchange.getResponseHeaders().add("X-Repo-Commit", commit);
        reply(exchange, 307, "moved");
    }

    private int count() {
        try (Tokenizer tokenizer = new TokenizerFinder(environment).load("owner/model")) {
            return tokenizer.count("four");
        }
    }

    private Path cached(String file) {
        return home.resolve("hub/models--owner--model").resolve(file);
    }

    @Test
    void aDownloadFillsTheCacheAndKeepsTheTokenFromOtherHosts() throws IOException {
        String storage = serve(exchange -> reply(exchange, 200, TokenizerFiles.bytes()));
        hub(exchange -> redirect(exchange, seen.size() == 1 ? "/renamed" : storage + "/blob", COMMIT));

        assertThat(count()).isEqualTo(4);
        assertThat(count()).isEqualTo(4);

        assertThat(seen)
                .containsExactly(
                        "/owner/model/resolve/main/tokenizer.json Bearer " + TOKEN,
                        "/renamed Bearer " + TOKEN,
                        "/blob null");
        assertThat(cached("refs/main")).hasContent(COMMIT);
        assertThat(cached("snapshots/" + COMMIT + "/tokenizer.json")).exists();
    }

    @Test
    void theRevisionThatTheCacheNamesIsKept() throws IOException {
        hub(exchange -> reply(exchange, 200, TokenizerFiles.bytes()));
        Files.writeString(Files.createDirectories(cached("refs")).resolve("main"), COMMIT);

        assertThat(count()).isEqualTo(4);
        assertThat(seen).singleElement().asString().startsWith("/owner/model/resolve/" + COMMIT + "/");
        assertThat(cached("refs/main")).hasContent(COMMIT);
    }

    @Test
    void offlineOnlyTheCacheIsRead() throws IOException {
        hub(exchange -> reply(exchange, 500, "unused"));
        environment.putAll(Map.of("HF_HUB_OFFLINE", "1", "HF_HOME", "unused", "HF_HUB_CACHE", home + "/hub"));
        assertThatThrownBy(this::count).isInstanceOf(BadInputException.class).hasMessageContaining("HF_HUB_OFFLINE");

        Files.writeString(Files.createDirectories(cached("refs")).resolve("main"), COMMIT);
        Files.writeString(Files.createDirectories(cached("blobs")).resolve("hash"), TokenizerFiles.bytes());
        Files.createSymbolicLink(
                Files.createDirectories(cached("snapshots/" + COMMIT)).resolve("tokenizer.json"),
                Path.of("../../blobs/hash"));
        assertThat(count()).isEqualTo(4);
        assertThat(seen).isEmpty();
    }

    @Test
    void aCommitHeaderCannotLeaveTheCache() throws IOException {
        String storage = serve(exchange -> reply(exchange, 200, TokenizerFiles.bytes()));
        hub(exchange -> redirect(exchange, storage, "../../.."));

        assertThat(count()).isEqualTo(4);
        assertThat(cached("snapshots/main/tokenizer.json")).exists();
    }

    @ParameterizedTest
    @CsvSource({"401, HF_TOKEN", "404, no such model", "503, HTTP 503", "200, not a tokenizer.json"})
    void aFailureNamesItsCauseAndCachesNothing(int status, String cause) throws IOException {
        hub(exchange -> reply(exchange, status, "<html>" + TOKEN));

        assertThatThrownBy(this::count)
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("owner/model", cause)
                .hasMessageNotContaining(TOKEN);
        assertThat(home).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({"/again, redirected more than", "file:///hf_secret, not an http"})
    void aBadRedirectEndsTheDownload(String location, String cause) throws IOException {
        hub(exchange -> redirect(exchange, location, COMMIT));
        assertThatThrownBy(this::count).hasMessageContaining(cause).hasMessageNotContaining(TOKEN);
    }

    @Test
    void aMalformedTokenIsNotQuoted() throws IOException {
        hub(exchange -> reply(exchange, 500, "unused"));
        environment.put("HF_TOKEN", TOKEN + "\nmore");
        assertThatThrownBy(this::count).hasMessageContaining("HF_TOKEN").hasMessageNotContaining(TOKEN);
    }

    @Test
    void aDownloadGoesThroughItsProxyWithThatProxysPassword() throws IOException {
        String origin = serve(exchange -> reply(exchange, 500, "unused"));
        URI mock = URI.create(serve(
                exchange -> reply(exchange, 200, exchange.getRequestHeaders().getFirst("Proxy-Authorization"))));
        var proxy = new WebProxy(new InetSocketAddress(mock.getHost(), mock.getPort()), "user:word");

        assertThat(new Hub(origin, "", _ -> Optional.of(proxy))
                        .download("file", 100)
                        .body())
                .asString()
                .isEqualTo("Basic dXNlcjp3b3Jk");
        assertThat(seen).containsExactly(origin + "/file null");
    }

    /** Nothing is sent here; only the rule is asked. */
    @ParameterizedTest
    @CsvSource({
        "https://hub.example, https://hub.example/a, true",
        "https://hub.example, https://cdn.hub.example/a, false",
        "https://hub.example, http://hub.example/a, false",
        "http://hub.example, http://hub.example/a, false",
        "http://127.0.0.1.example, http://127.0.0.1.example/a, false",
        "http://localhost:1, http://localhost:1/a, true"
    })
    void theTokenGoesOnlyToTheEndpointAndNeverInTheClear(String endpoint, URI url, boolean sent) {
        assertThat(new Hub(endpoint, TOKEN, _ -> Optional.empty()).sendsTokenTo(url))
                .isEqualTo(sent);
    }
}
