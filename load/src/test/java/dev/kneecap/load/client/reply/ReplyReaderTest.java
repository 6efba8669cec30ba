package dev.kneecap.load.client.reply;

import static dev.kneecap.load.client.reply.Events.DONE;
import static dev.kneecap.load.client.reply.Events.content;
import static dev.kneecap.load.client.reply.Events.delta;
import static dev.kneecap.load.client.reply.Events.event;
import static dev.kneecap.load.client.reply.Events.text;
import static dev.kneecap.load.client.reply.Events.usage;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.kneecap.analysis.log.Reply;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.load.client.config.Redactor;
import dev.kneecap.load.text.Tokenizer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The faults that users of other load generators have met, and the captures of a real server. */
class ReplyReaderTest {
    private static final int OWN_PROMPT_TOKENS = 128;
    private static final String KEY = "sk-very/secret";

    private final ReplyReader.Shared shared = new ReplyReader.Shared(Tokenizer.bundled(), new Redactor(List.of(KEY)));
    private ReplyReader reader = new ReplyReader(shared, false);
    private double now;

    private void at(double millis, String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        now = millis / 1000;
        reader.feed(bytes, bytes.length, now);
    }

    private Reply end() {
        reader.end(now);
        return cutOff();
    }

    private Reply cutOff() {
        Reply reply = reader.reply(OWN_PROMPT_TOKENS, now);
        reader = new ReplyReader(shared, false);
        return reply;
    }

    /** The result must be the same whether the body comes whole or a byte at a time. */
    private Reply read(int status, byte[] body) {
        reader.began(status);
        for (byte next : body) {
            reader.feed(new byte[] {next}, 1, now);
        }
        Reply trickled = end();
        reader.began(status);
        reader.feed(body, body.length, now);
        assertThat(end()).isEqualTo(trickled);
        return trickled;
    }

    private Reply read(String body) {
        return read(200, body.getBytes(StandardCharsets.UTF_8));
    }

    private static void assertSuccess(Reply reply, int tokens, String text) {
        assertThat(reply.failure()).isNull();
        assertThat(reply.status()).isEqualTo(Status.SUCCESSFUL);
        assertThat(reply.outputTokens()).isEqualTo(tokens);
        assertThat(reply.wire().text()).isEqualTo(text);
    }

    private static String counted(String text, int tokens) {
        return event("{\"choices\":[{\"text\":\"%s\"}],\"usage\":{\"completion_tokens\":%d}}".formatted(text, tokens));
    }

    private static String reasoned(int tokens, int reasoning) {
        return event("{\"usage\":{\"completion_tokens\":%d,\"completion_tokens_details\":{\"reasoning_tokens\":%d}}}"
                .formatted(tokens, reasoning));
    }

    static Stream<Arguments> waysToSendTokens() {
        String thought = delta("\"content\":[{\"thinking\":[{\"text\":\"x\"}]}]");
        String inChoice = event("{\"choices\":[{\"finish_reason\":\"stop\",\"usage\":{\"completion_tokens\":3}}]}");
        return Stream.of(
                arguments("special tokens, counted", List.of(counted("a", 1), counted("", 2), counted("", 3)), 20),
                arguments("special tokens", List.of(text("a"), text("b"), text(""), text(""), usage(4)), 20),
                arguments("keep-alives", List.of(text("a"), text("b"), text(""), text(""), usage(2)), 20),
                arguments("hidden reasoning", List.of(text("a"), text("b"), text("c"), reasoned(103, 100)), 20),
                arguments("reasoning counted apart", List.of(text("a"), text("b"), text("c"), reasoned(3, 2)), 20),
                arguments(
                        "streamed reasoning",
                        List.of(delta("\"reasoning\":\"xy\""), text("abcd"), text("efgh"), reasoned(5, 1)),
                        10),
                arguments("reasoning as content", List.of(thought, thought, text("a"), usage(3)), 20),
                arguments("four to a chunk", List.of(text("abcd"), text("efgh"), text("ijkl"), usage(12)), 5),
                arguments("a long first word", List.of(text("Certainly"), text("!"), text("!"), usage(3)), 20),
                arguments("usage in the choice", List.of(text("a"), text("bc"), inChoice), 10));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("waysToSendTokens")
    void theTimePerTokenIsTheServers(String way, List<String> eventsEvery20Ms, double ms) {
        eventsEvery20Ms.forEach(each -> at(1000 * now + 20, each));
        at(1000, DONE);
        Reply reply = end();

        assertThat(1000
                        * reply.streamSeconds()
                        / (reply.outputTokens() - reply.wire().firstChunkTokens()))
                .as(way)
                .isCloseTo(ms, within(1e-6));
    }

    @Test
    void aCharacterSplitAcrossReadsIsWhole() {
        assertSuccess(read(content("中") + usage(1) + DONE), 1, "中");
    }

    @Test
    void aLineSeparatorInContentIsContent() {
        String text = "a" + (char) 0x2028 + "b";
        assertSuccess(read(content(text) + usage(1) + DONE), 1, text);
    }

    @Test
    void aUsageOnlyChunkGivesTheCounts() {
        Reply reply = read(text("a") + usage(141, 1) + DONE);
        assertSuccess(reply, 1, "a");
        assertThat(reply.promptTokens()).isEqualTo(141);
        assertThat(reply.wire().estimated()).isFalse();
    }

    static Stream<String> spellingsOfOneStream() {
        String plain = content("a") + content("b") + usage(2) + DONE;
        return Stream.of(
                ": ping\n\n" + plain,
                "\uFEFF" + plain,
                plain.replace("data: ", "data:"),
                plain.replace("\n", "\r\n"),
                plain.replace("\n", "\r"),
                plain.replace("\n\n", "\n"),
                plain.strip(),
                plain.replace("data: ", "event: message\nid: 1\ndata: "),
                plain.replace("{\"choices\":", "{\r\ndata: \"choices\":"),
                plain.replace("{\"choices\"", "{\"error\":null,\"choices\""),
                plain.replace(DONE, ""),
                plain + content("after the end"));
    }

    @ParameterizedTest
    @MethodSource("spellingsOfOneStream")
    void framingDoesNotMatter(String body) {
        assertSuccess(read(body), 2, "ab");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "data: {\"error\":{\"message\":\"boom\",\"code\":500}}\n\n",
                "data: {\"error\":\"boom\"}\n\n",
                "data: {\"object\":\"error\",\"message\":\"boom\"}\n\n",
                "error: {\"message\":\"boom\"}\n\n",
                "event: error\ndata: boom\n\n",
                "data: {\"boom\n\n"
            })
    void anErrorInsideA200IsAFailure(String error) {
        Reply reply = read(content("a") + error + DONE);
        assertThat(reply.status()).isEqualTo(Status.ERRORED);
        assertThat(reply.failure().message()).contains("boom");
        assertThat(reply.wire().text()).isEqualTo("a");
    }

    @Test
    void anAbortedReplyIsAFailure() {
        Reply reply = read(content("a") + event("{\"choices\":[{\"finish_reason\":\"abort\"}]}") + DONE);
        assertThat(reply.failure().message()).contains("finish_reason=abort");
    }

    @Test
    void aStreamThatStopsShortIsTruncated() {
        Reply reply = read(content("a") + content("b"));
        assertThat(reply.failure().message()).startsWith("truncated");
        assertThat(reply.outputTokens()).isEqualTo(2);
        assertThat(reply.wire().text()).isEqualTo("ab");
    }

    @ParameterizedTest
    @ValueSource(strings = {"data: [DONE]\n\n", "", "{}", "{\"choices\":"})
    void aReplyWithNoTokensIsAFailure(String body) {
        Reply reply = read(body);
        assertThat(reply.status()).isEqualTo(Status.ERRORED);
        assertThat(reply.promptTokens() + reply.outputTokens()).isZero();
    }

    @Test
    void aWebPageIsQuoted() {
        at(0, "<html>Sign in</html>");
        assertThat(end().failure().message()).isEqualTo("the reply is no event stream: <html>Sign in</html>");
    }

    @Test
    void theRoleChunkIsNoToken() {
        at(5, delta("\"role\":\"assistant\",\"content\":null"));
        assertThat(reader.chunks()).isZero();
        at(200, content("a"));
        assertThat(reader.lastTokenSeconds()).isEqualTo(0.2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"reasoning", "reasoning_content"})
    void reasoningIsOutput(String field) {
        at(100, delta("\"" + field + "\":\"x\""));
        assertThat(reader.chunks()).isEqualTo(1);
        at(120, delta("\"reasoning\":\"y\",\"reasoning_content\":\"y\""));
        at(500, content("a") + usage(3) + DONE);
        Reply reply = end();
        assertSuccess(reply, 3, "xya");
        assertThat(reply.streamSeconds()).isCloseTo(0.4, within(1e-9));
        assertThat(reply.stallSeconds()).isCloseTo(0.38, within(1e-9));
        assertThat(reply.wire().reasoningSeconds()).isCloseTo(0.4, within(1e-9));

        assertThat(read(delta("\"" + field + "\":\"x\"") + DONE).wire().reasoningSeconds())
                .isNaN();
    }

    @Test
    void chunksAreNotTokens() {
        at(1000, content("a"));
        at(1040, content("b c"));
        at(1080, content("d e") + usage(5) + DONE);
        Reply reply = end();
        assertThat(reply.streamSeconds() / (reply.outputTokens() - reply.wire().firstChunkTokens()))
                .isCloseTo(0.020, within(1e-9));
        assertThat(reply.streamSeconds() / (reply.wire().chunks() - 1)).isCloseTo(0.040, within(1e-9));
    }

    @Test
    void withNoUsageTheCountsAreOurs() {
        for (String ending : List.of(DONE, usage(0, 0) + DONE)) {
            Reply reply = read(text("a") + text("b") + ending);
            assertSuccess(reply, 2, "ab");
            assertThat(reply.promptTokens()).isEqualTo(OWN_PROMPT_TOKENS);
            assertThat(reply.wire().estimated()).isTrue();
        }
        assertSuccess(read("{\"choices\":[{\"text\":\"one, two\"}]}"), 3, "one, two");
    }

    @Test
    void withNoUsageChunksOfSeveralTokensAreCountedFromTheirText() {
        String sentence = " Well, that's (unfortunately) 12345.";
        int tokens = Tokenizer.bundled().count(sentence.repeat(200));
        assertThat(read(content(sentence).repeat(200) + DONE).outputTokens()).isCloseTo(tokens, within(tokens / 50));
    }

    @Test
    void continuousUsageCountsTheFirstChunkAndACutOffStream() {
        String chunk = "{\"choices\":[{\"text\":\"ab\"}],\"usage\":{\"prompt_tokens\":9,\"completion_tokens\":%d}}";
        at(100, event(chunk.formatted(3)));
        at(110, event(chunk.formatted(7)));
        now = 0.5;
        Reply reply = cutOff();
        assertThat(reply.status()).isEqualTo(Status.INCOMPLETE);
        assertThat(reply.outputTokens()).isEqualTo(7);
        assertThat(reply.wire().firstChunkTokens()).isEqualTo(3);
        assertThat(reply.wire().estimated()).isFalse();
        assertThat(reply.stallSeconds()).isCloseTo(0.39, within(1e-9));
    }

    @Test
    void aCutOffStreamHasAsManyTokensToAChunkAsFinishedOnesHad() {
        var _ = read(content("a") + content("b") + usage(8) + DONE);
        at(0, content("a") + content("b") + content("c"));
        Reply reply = cutOff();
        assertThat(reply.outputTokens()).isEqualTo(12);
        assertThat(reply.wire().estimated()).isTrue();
    }

    @Test
    void aWholeReplyCountsItsReasoning() {
        Reply reply = read("""
                {"choices": [{"message": {"reasoning_content": "a b c ", "content": "d"}}],
                 "usage": {"prompt_tokens": 5, "completion_tokens": 4}}""");
        assertSuccess(reply, 4, "a b c d");
        assertThat(reply.wire().chunks()).isEqualTo(1);
        assertThat(reply.wire().words()).isEqualTo(4);
    }

    @Test
    void toolCallsAndUnprintedTokensAreOutput() {
        assertSuccess(read(delta("\"tool_calls\":[{\"index\":0}]") + DONE), 1, "");
        assertSuccess(read(content("") + usage(4) + DONE), 4, "");
    }

    @Test
    void onlyTheStartOfALongReplyIsKept() {
        at(0, content("word ").repeat(5000) + DONE);
        Reply.Wire wire = end().wire();
        assertThat(wire.text()).hasSize(1024);
        assertThat(wire.words()).isEqualTo(5000);
        assertThat(wire.characters()).isEqualTo(25_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"data: ", "{"})
    void anEndlessLineIsRefused(String start) {
        at(0, start);
        for (int mebibytes = 0; mebibytes < 17; mebibytes++) {
            at(0, "x".repeat(1 << 20));
        }
        assertThat(cutOff().failure().message()).contains("longer than 16 MiB");
    }

    @Test
    void anEchoedKeyIsHiddenHoweverItIsSpeltOrCut() {
        for (String echo : List.of(KEY, KEY.replace("/", "\\/"), KEY.replace("/", "%2F"))) {
            Reply refused = read(401, ("bad key " + echo + "\u001b[2J").getBytes(StandardCharsets.UTF_8));
            assertThat(refused.failure().message()).isEqualTo("HTTP 401: bad key *** [2J");
        }
        assertThat(read(content("sk-ve") + content("ry/secret!") + DONE).wire().text())
                .isEqualTo("***!");
        assertThat(read(content("x".repeat(1015) + KEY) + DONE).wire().text()).endsWith("x***");
    }

    private Reply capture(int status, String name) throws IOException {
        String folder = System.getProperty("kneecap.fieldData", "");
        assumeTrue(!folder.isBlank(), "no field data");
        return read(status, Files.readAllBytes(Path.of(folder, "streams", name)));
    }

    @ParameterizedTest
    @CsvSource({
        "chat.sse, 29, 8, 8, 0, e;KcD9L2",
        "chat.json, 20, 4, 1, 19, Te;R",
        "chat-no-usage.sse, 128, 2, 2, -1, Te",
        "completions.sse, 12, 8, 8, 0, LL^2x^pB",
        "completions-context-full.sse, 1019, 5, 5, 0, h&\"LZ"
    })
    void llamaServersReplies(String name, int prompt, int tokens, int chunks, int cached, String text)
            throws IOException {
        Reply reply = capture(200, name);
        assertSuccess(reply, tokens, text);
        assertThat(reply.promptTokens()).isEqualTo(prompt);
        assertThat(reply.wire().chunks()).isEqualTo(chunks);
        assertThat(reply.wire().cachedTokens()).isEqualTo(cached);
        assertThat(reply.wire().estimated()).isEqualTo(name.contains("no-usage"));
    }

    @Test
    void llamaServersErrors() throws IOException {
        assertThat(capture(400, "error-400.json").failure())
                .isEqualTo(new Reply.Failure(
                        400, "HTTP 400: 'messages' is required (type=invalid_request_error, code=400)"));
        assertThat(capture(400, "error-context.json").failure().message())
                .startsWith("HTTP 400: request (2001 tokens) exceeds")
                .endsWith("(type=exceed_context_size_error, code=400)");
        Reply garbled = capture(200, "bytes-chat.sse");
        assertThat(garbled.failure().message())
                .contains("Failed to parse input")
                .doesNotContainPattern("\\p{Cntrl}");
        assertThat(garbled.wire().text()).isEqualTo("x");
    }
}
