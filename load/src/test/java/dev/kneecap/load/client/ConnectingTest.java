package dev.kneecap.load.client;

import static dev.kneecap.load.client.ScriptedHttpServer.connect;
import static dev.kneecap.load.client.ScriptedHttpServer.lengths;
import static dev.kneecap.load.client.ScriptedHttpServer.measure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.TargetFailedException;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.load.client.config.ClientConfig;
import dev.kneecap.load.client.config.RequestFormat;
import dev.kneecap.load.client.config.Route;
import dev.kneecap.load.client.config.Secret;
import dev.kneecap.load.client.config.Timeouts;
import dev.kneecap.load.client.config.UrlOrigin;
import dev.kneecap.load.client.reply.Events;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Finding out what a server offers, and failing at once where it cannot be measured. */
@Timeout(60)
class ConnectingTest {
    private static final String KEY = "sk-0123456789";

    private static AbstractThrowableAssert<?, ?> assertFails(ClientConfig.Builder config) {
        return assertThatThrownBy(() -> measure(config, new Load.Concurrent(2), new Rule.MaxDuration(50)))
                .isInstanceOf(TargetFailedException.class)
                .hasMessageNotContaining(KEY);
    }

    @Test
    void connectingFindsTheModelAndGeneratesNothing() throws IOException {
        try (var server = new ScriptedHttpServer(ScriptedHttpServer.Turn::succeed);
                var target = connect(ClientConfig.builder(server.url() + "/v1//"), lengths(16, 2), true)) {
            assertThat(target.model()).isEqualTo("listed");
            assertThat(server.posts).isEmpty();
        }
    }

    @Test
    void llamaServersListOfModels() throws IOException {
        String folder = System.getProperty("kneecap.fieldData", "");
        assumeTrue(!folder.isBlank(), "no field data");
        String page = Files.readString(Path.of(folder, "streams", "models.json"));
        try (var server = new ScriptedHttpServer(ScriptedHttpServer.Turn::succeed)) {
            server.pages.put("/v1/models", turn -> turn.whole(200, page));
            try (var target = connect(server.config(), lengths(16, 2), false)) {
                assertThat(target.model()).isEqualTo("tiny");
            }
        }
    }

    @Test
    void aServerWithOnlyTheCompletionRouteNeedsOnlyAModel() throws IOException {
        try (var server = new ScriptedHttpServer(turn -> {
            if (turn.uri.equals("/v1/completions")) {
                turn.finish(Events.text("a"));
            } else {
                turn.whole(405, "");
            }
        })) {
            server.pages.clear();
            assertFails(server.config()).hasMessageContaining("no model was named");
            assertFails(server.config().model("m").format(RequestFormat.CHAT)).hasMessageContaining("HTTP 405");

            Measurement point = measure(server.config().model("m"), new Load.Concurrent(4), new Rule.MaxRequests(12));
            assertThat(point.requests(Status.SUCCESSFUL)).isEqualTo(12);
            assertThat(point.errorCounts()).isEmpty();
        }
    }

    @Test
    void anUnreachableServer() throws IOException {
        var server = new ScriptedHttpServer(ScriptedHttpServer.Turn::succeed);
        server.close();
        assertFails(server.config().model("m").validateBackend(false))
                .hasMessageContainingAll("cannot reach " + server.url(), "Connection refused");
    }

    @Test
    void aServerThatIsStillLoadingOrNeverAnswers() throws IOException {
        try (var server = new ScriptedHttpServer(ScriptedHttpServer.Turn::succeed)) {
            server.pages.put("/health", turn -> turn.whole(503, "{\"error\":{\"message\":\"Loading model\"}}"));
            assertFails(server.config()).hasMessageContaining("HTTP 503: Loading model");
            assertThat(measure(server.config().validateBackend(false), new Load.Burst(1))
                            .requests(Status.SUCCESSFUL))
                    .isEqualTo(1);

            server.pages.put("/health", ScriptedHttpServer.Turn::awaitHangUp);
            assertFails(server.config().timeouts(Timeouts.DEFAULTS.withRead(0.2)))
                    .hasMessageContaining("no answer");
        }
    }

    @Test
    void aWrongKeyIsNamedButNotShown() throws IOException {
        ScriptedHttpServer.Script refuse = turn -> turn.whole(401, "who is " + turn.headers.get("authorization"));
        try (var server = new ScriptedHttpServer(refuse)) {
            var config = server.config().apiKey(new Secret(KEY));
            assertFails(config).hasMessageContainingAll("HTTP 401: who is Bearer ***", "API key");

            server.pages.put("/v1/models", refuse);
            assertFails(config).hasMessageContaining("/v1/models answered HTTP 401");
        }
    }

    @Test
    void secretsInHeadersAndParamsAreHiddenToo() throws IOException {
        try (var server = new ScriptedHttpServer(turn -> turn.whole(500, turn.uri + turn.headers))) {
            var config = server.config().header("X-Api-Key", "hunter2").param("sig", "a b&c");
            assertThat(measure(config, new Load.Burst(1)).toString() + config.build())
                    .contains("X-Api-Key=***", "sig=***")
                    .doesNotContain("hunter2", "a+b", "a b");
        }
    }

    @Test
    void anUnknownModel() throws IOException {
        try (var server = new ScriptedHttpServer(turn -> turn.whole(404, "{\"message\":\"no such model\"}"))) {
            assertFails(server.config().model("typo"))
                    .hasMessageContainingAll("HTTP 404: no such model", "'typo'", "lists: listed");
        }
    }

    @Test
    void redirectsStayWithinTheOrigin() throws IOException {
        try (var elsewhere = new ScriptedHttpServer(ScriptedHttpServer.Turn::succeed);
                var server = new ScriptedHttpServer(turn -> {
                    switch (turn.uri) {
                        case "/v1/chat/completions" -> turn.whole(307, "", "Location: /moved");
                        case "/moved" -> turn.succeed();
                        case "/loop" -> turn.whole(308, "", "Location: /loop");
                        default -> turn.whole(307, "", "Location: " + elsewhere.url() + "/v1/chat/completions");
                    }
                })) {
            assertThat(server.measure(2).requests(Status.SUCCESSFUL)).isEqualTo(2);
            assertFails(server.config().followRedirects(false)).hasMessageContaining("redirect to /moved");
            assertFails(server.config().route(Route.CHAT, "loop")).hasMessageContaining("HTTP 308");
            assertFails(server.config().route(Route.CHAT, "away")).hasMessageContaining(elsewhere.url());
            assertThat(elsewhere.posts).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "localhost:8000",
                "ftp://host",
                "http://",
                "http://u:" + KEY + "@host",
                "http://host?k=" + KEY,
                "http://host:99999",
                "http://ho st/" + KEY
            })
    void aBadTargetIsRefusedWithoutBeingRepeated(String target) {
        assertThatThrownBy(() -> ClientConfig.builder(target))
                .isInstanceOf(BadInputException.class)
                .hasMessageNotContaining(KEY);
    }

    @Test
    void targetsAsPeopleWriteThem() {
        assertThat(ClientConfig.builder("https://My_Host/api/v1/v1/").build())
                .returns(new UrlOrigin(true, "my_host", 443), ClientConfig::origin)
                .returns("/api/v1/v1/models", config -> config.requestUri(Route.MODELS));
        assertThat(ClientConfig.builder("http://[::1]:8000").build().origin())
                .isEqualTo(new UrlOrigin(false, "::1", 8000));
        assertThatThrownBy(() -> ClientConfig.builder("http://host").apiKey(new Secret(KEY + "\r\nX: y")))
                .isInstanceOf(BadInputException.class)
                .hasMessageNotContaining(KEY);
    }
}
