package dev.kneecap.load.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.load.text.Tokenizer;
import dev.kneecap.sim.batch.Deployment;
import dev.kneecap.sim.cost.Step;
import java.io.InputStream;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@Timeout(120)
class SimulatedEndpointTest {
    private static final Deployment DEPLOYMENT = Deployment.of("llama-3.1-8b", "h100");
    private static final String CHAT = "/v1/chat/completions";
    private static final String PLAIN = "/v1/completions";

    private static SimulatedEndpoint endpoint;
    private static HttpClient client;

    @BeforeAll
    static void start() {
        endpoint = SimulatedEndpoint.start(DEPLOYMENT, "127.0.0.1", 0, _ -> {});
        client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    }

    @AfterAll
    static void stop() {
        client.shutdownNow();
        endpoint.close();
    }

    private static HttpRequest.Builder to(String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + endpoint.port() + path));
    }

    /** Bodies are written with single quotes. */
    private static HttpRequest posting(String path, String body) {
        return to(path).POST(HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')))
                .build();
    }

    private static HttpResponse<String> post(String path, String body) throws Exception {
        return client.send(posting(path, body), BodyHandlers.ofString());
    }

    private static HttpResponse<String> get(String path) throws Exception {
        return client.send(to(path).build(), BodyHandlers.ofString());
    }

    private static JsonNode json(HttpResponse<String> response) {
        return JsonMapper.shared().readTree(response.body());
    }

    private static List<JsonNode> events(HttpResponse<String> response) {
        assertThat(response.headers().firstValue("Content-Type").orElseThrow()).startsWith("text/event-stream");
        List<String> events = List.of(response.body().split("\n\n", -1));
        assertThat(events).endsWith("data: [DONE]", "");
        return events.subList(0, events.size() - 2).stream()
                .map(event -> JsonMapper.shared().readTree(event.substring("data: ".length())))
                .toList();
    }

    private static List<String> at(List<JsonNode> events, String pointer) {
        return events.stream().map(event -> event.at(pointer).asString("")).toList();
    }

    private static void awaitRunning(int requests) throws Exception {
        while (Prometheus.value(get("/metrics").body(), "num_requests_running") != requests) {
            Thread.sleep(5);
        }
    }

    @Test
    void streamsChatAsGuidellmAsksForIt() throws Exception {
        List<JsonNode> events = events(post(CHAT, """
                {'model': 'any', 'stream': true, 'max_completion_tokens': 3, 'max_tokens': 9, 'ignore_eos': true,
                 'stream_options': {'include_usage': true, 'continuous_usage_stats': true},
                 'messages': [{'role': 'system', 'content': 'one two'}, {'role': 'assistant', 'content': null},
                              {'role': 'user', 'content': [{'type': 'text', 'text': 'three four five'}]}]}"""));

        assertThat(at(events, "/choices/0/delta/content")).containsExactly("", " word", " word", " word", "");
        assertThat(at(events, "/choices/0/finish_reason")).containsExactly("", "", "", "length", "");
        assertThat(at(events, "/usage/completion_tokens")).containsExactly("0", "1", "2", "3", "3");
        assertThat(at(events, "/usage/prompt_tokens")).containsOnly("5");
        assertThat(at(events, "/model")).containsOnly(DEPLOYMENT.modelName());
        assertThat(at(events, "/object")).containsOnly("chat.completion.chunk");
    }

    @Test
    void aStreamHasUsageOnlyIfAsked() throws Exception {
        String start = "{'prompt': 'one two', 'stream': true, 'max_tokens': 2";
        List<JsonNode> without = events(post(PLAIN, start + "}"));
        List<JsonNode> with = events(post(PLAIN, start + ", 'stream_options': {'include_usage': true}}"));

        assertThat(at(without, "/choices/0/text")).containsExactly(" word", " word");
        assertThat(at(without, "/usage/total_tokens")).containsOnly("");
        assertThat(at(with, "/usage/total_tokens")).containsExactly("", "", "4");
    }

    @Test
    void aWholeReplyComesNoSoonerThanSimulated() throws Exception {
        long start = System.nanoTime();
        JsonNode reply = json(post(CHAT, "{'messages': [{'role': 'user', 'content': 'hi'}], 'max_tokens': 20}"));

        assertThat((System.nanoTime() - start) / 1e9)
                .isGreaterThan(19 * DEPLOYMENT.cost().seconds(Step.decoding(1, 1)));
        assertThat(Tokenizer.bundled()
                        .count(reply.at("/choices/0/message/content").asString()))
                .isEqualTo(20);
        assertThat(reply.at("/usage/completion_tokens").asInt()).isEqualTo(20);
        assertThat(reply.path("object").asString()).isEqualTo("chat.completion");
    }

    @ParameterizedTest
    @ValueSource(strings = {"'one two three'", "['one two three']", "[1, 2, 3]", "[[1, 2, 3]]"})
    void aPromptIsTextOrTokenIds(String prompt) throws Exception {
        JsonNode reply = json(post(PLAIN, "{'prompt': " + prompt + ", 'max_tokens': null}"));

        assertThat(reply.at("/usage/prompt_tokens").asInt()).isEqualTo(3);
        assertThat(reply.at("/choices/0/text").asString()).isEqualTo(" word".repeat(16));
    }

    static Stream<String[]> refused() {
        return Stream.of(
                new String[] {CHAT, "", "400", "JSON object"},
                new String[] {CHAT, "{'messages': [", "400", "as JSON"},
                new String[] {CHAT, "{'messages': []}", "400", "at least one message"},
                new String[] {CHAT, "{'messages': [{'content': [{'type': 'image_url'}]}]}", "400", "parts with text"},
                new String[] {PLAIN, "{'prompt': ''}", "400", "at least one prompt token"},
                new String[] {PLAIN, "{'prompt': ['a', 'b']}", "400", "one string"},
                new String[] {PLAIN, "{'prompt': 'a', 'n': 2}", "400", "n must be 1"},
                new String[] {PLAIN, "{'prompt': 'a', 'stream': 'yes'}", "400", "stream must"},
                new String[] {PLAIN, "{'prompt': 'a', 'max_tokens': 0}", "400", "max_tokens must"},
                new String[] {PLAIN, "{'prompt': 'a', 'max_tokens': 1.5}", "400", "max_tokens must"},
                new String[] {PLAIN, "{'prompt': 'a', 'max_tokens': 99999999999}", "400", "max_tokens must"},
                new String[] {PLAIN, "{'prompt': 'a', 'max_tokens': 2147483647}", "400", "max_model_len"},
                new String[] {PLAIN, "{'a':".repeat(CompletionRequest.MAX_NESTING + 1), "400", "nesting"},
                new String[] {PLAIN, " ".repeat(Bodies.MAX_BYTES + 100_000), "413", "16 MiB"},
                new String[] {"/v1/embeddings", "{}", "404", "/v1/completions"},
                new String[] {"/metrics", "{}", "405", "GET"});
    }

    @ParameterizedTest(name = "{index}: {3}")
    @MethodSource("refused")
    void aBadRequestGetsAnErrorObject(String path, String body, int status, String cause) throws Exception {
        HttpResponse<String> response = post(path, body);

        assertThat(response.statusCode()).isEqualTo(status);
        assertThat(json(response).at("/error/message").asString()).contains(cause);
        assertThat(get("/health").statusCode()).isEqualTo(200);
    }

    @Test
    void listsItsModel() throws Exception {
        assertThat(json(get("/v1/models")).at("/data/0/id").asString()).isEqualTo(DEPLOYMENT.modelName());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aClientThatDisconnectsFreesItsBlocks(boolean stream) throws Exception {
        String body = "{\"prompt\": \"a\", \"max_tokens\": 100000, \"stream\": " + stream + "}";
        try (var socket = new Socket(java.net.InetAddress.ofLiteral("127.0.0.1"), endpoint.port())) {
            String request =
                    "POST /v1/completions HTTP/1.1\r\nHost: a\r\nContent-Length: " + body.length() + "\r\n\r\n" + body;
            socket.getOutputStream().write(request.getBytes(StandardCharsets.UTF_8));
            awaitRunning(1);
        }
        awaitRunning(0);
        assertThat(Prometheus.value(get("/metrics").body(), "kv_cache_usage_perc"))
                .isZero();
    }

    @Test
    void cancellingAnHttp2StreamFreesItsBlocks() throws Exception {
        try (HttpClient http2 = HttpClient.newHttpClient()) {
            assertThat(events(http2.send(posting(PLAIN, "{'prompt': 'a', 'stream': true}"), BodyHandlers.ofString())))
                    .hasSize(16);
            HttpResponse<InputStream> response = http2.send(
                    posting(PLAIN, "{'prompt': 'a', 'max_tokens': 100000, 'stream': true}"),
                    BodyHandlers.ofInputStream());
            assertThat(response.version()).isEqualTo(HttpClient.Version.HTTP_2);
            awaitRunning(1);
            response.body().close();
            awaitRunning(0);
        }
    }

    @Test
    void aBusyPortIsNamed() {
        assertThatThrownBy(() -> SimulatedEndpoint.start(DEPLOYMENT, "127.0.0.1", endpoint.port()))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("cannot listen on 127.0.0.1 port " + endpoint.port());
    }
}
