package dev.kneecap.load.client;

import static dev.kneecap.load.client.ScriptedHttpServer.connect;
import static dev.kneecap.load.client.ScriptedHttpServer.lengths;
import static dev.kneecap.load.client.ScriptedHttpServer.measure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.search.Budget;
import dev.kneecap.analysis.search.Halt;
import dev.kneecap.analysis.search.PointTemplate;
import dev.kneecap.analysis.search.Prober;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.analysis.workload.Content;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.load.client.config.RequestFormat;
import dev.kneecap.load.client.config.Route;
import dev.kneecap.load.client.config.Secret;
import dev.kneecap.load.client.reply.Events;
import dev.kneecap.load.text.Tokenizer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** What the server is sent. */
@Timeout(60)
class RequestsTest {
    private static ObjectNode json(String text) {
        return (ObjectNode) JsonMapper.shared().readTree(text.replace('\'', '"'));
    }

    private static PointPlan oneByOne(int requests) {
        return PointPlan.of(new Load.Synchronous(), new Rule.MaxRequests(requests));
    }

    private static Workload of(Request... requests) {
        return _ -> List.of(requests).iterator();
    }

    private static Request text(String system, String user, int outputTokens, Request next) {
        return new Request(
                5, outputTokens, 0, new Content.Text(system, user), next == null ? null : new Request.Turn(0, next));
    }

    @Test
    void theDefaultBodyAsksForAnExactLength() throws IOException {
        try (var server = new ScriptedHttpServer(ScriptedHttpServer.Turn::succeed)) {
            Measurement point = server.measure(1);
            ScriptedHttpServer.Turn post = server.posts.getFirst();
            assertThat(Tokenizer.bundled().count(post.prompt())).isEqualTo(16);
            assertThat(((ObjectNode) post.body).without("messages"))
                    .isEqualTo(json("{'model':'listed','stream':true,'ignore_eos':true,'max_completion_tokens':100,"
                            + "'stream_options':{'include_usage':true,'continuous_usage_stats':true}}"));
            assertThat(post.headers)
                    .containsEntry("accept-encoding", "identity")
                    .doesNotContainKeys("upgrade", "authorization");
            assertThat(point.metrics().usage().shortReplies()).isEqualTo(1);
        }
    }

    @Test
    void extrasAreMergedDeeplyAndNullRemoves() throws IOException {
        try (var server = new ScriptedHttpServer(ScriptedHttpServer.Turn::succeed)) {
            var config = server.config()
                    .apiKey(new Secret("sk-key\n"))
                    .header("user-agent", null)
                    .header("X-Team", "a")
                    .param("api-version", "1 2")
                    .route(Route.CHAT, "deployments/x/chat")
                    .body(json("{'ignore_eos':null,'max_completion_tokens':null,'seed':1,"
                            + "'stream_options':{'continuous_usage_stats':null}}"));
            var _ = measure(config, new Load.Burst(1));
            ScriptedHttpServer.Turn post = server.posts.getFirst();
            assertThat(post.uri).isEqualTo("/deployments/x/chat?api-version=1+2");
            assertThat(post.headers)
                    .containsEntry("authorization", "Bearer sk-key")
                    .containsEntry("x-team", "a")
                    .doesNotContainKey("user-agent");
            assertThat(((ObjectNode) post.body).without("messages"))
                    .isEqualTo(
                            json("{'model':'listed','stream':true,'seed':1,'stream_options':{'include_usage':true}}"));
        }
    }

    @Test
    void aRowWithNoLengthGetsTheDefaultLimit() throws IOException {
        String awkward = "\"q\" \\ \n\u0001 中😀";
        try (var server = new ScriptedHttpServer(turn -> turn.whole(200, "{\"choices\":[{\"text\":\"a\"}]}"));
                var target = connect(
                        server.config().format(RequestFormat.COMPLETIONS).stream(false)
                                .maxTokens(7)
                                .freshPrompts(false),
                        of(text("Be brief.", awkward, Request.UNLIMITED, null)),
                        true)) {
            assertThat(target.measure(oneByOne(5)).requests(Status.SUCCESSFUL)).isEqualTo(1);
            assertThat(server.posts.getFirst().body)
                    .isEqualTo(json("{'model':'listed','stream':false,'max_tokens':7}")
                            .put("prompt", "Be brief. " + awkward));
        }
    }

    @Test
    void laterTurnsCarryTheRealRepliesWithoutTheirReasoning() throws IOException {
        String longReply = "x".repeat(5000);
        Request conversation = text("s", "one", 2, text(null, "two", 2, text(null, "three", 2, null)));
        try (var server = new ScriptedHttpServer(turn -> turn.finish(Events.delta("\"reasoning\":\"hm\"")
                        + Events.content(longReply)
                        + Events.content("\\n" + turn.index)));
                var target = connect(server.config().freshPrompts(false), of(conversation, conversation), false)) {
            assertThat(target.measure(oneByOne(9)).requests(Status.SUCCESSFUL)).isEqualTo(6);
            assertThat(server.posts.get(2).body.path("messages").findValuesAsString("role"))
                    .containsExactly("system", "user", "assistant", "user", "assistant", "user");
            assertThat(server.posts.get(5).prompt()).isEqualTo("sone" + longReply + "\n3two" + longReply + "\n4three");
        }
    }

    @Test
    void aSyntheticLaterTurnAddsOnlyItsOwnTokens() throws IOException {
        var second = new Request.Turn(0, Request.of(40 + 10 + 25, 10));
        try (var server = new ScriptedHttpServer(ScriptedHttpServer.Turn::succeed);
                var target = connect(server.config(), of(new Request(40, 10, 0, null, second)), false)) {
            var _ = target.measure(oneByOne(2));
            assertThat(Tokenizer.bundled()
                            .count(server.posts
                                    .get(1)
                                    .body
                                    .at("/messages/2/content")
                                    .stringValue()))
                    .isEqualTo(25);
        }
    }

    @ParameterizedTest
    @CsvSource({"true, 10", "false, 5"})
    void pointsShareNoPromptsUnlessAskedTo(boolean fresh, int openings) throws IOException {
        try (var server = new ScriptedHttpServer(ScriptedHttpServer.Turn::succeed);
                var target = connect(server.config().freshPrompts(fresh), lengths(16, 2), false)) {
            var _ = target.measure(oneByOne(5));
            var _ = target.measure(oneByOne(5));
            assertThat(server.posts.stream()
                            .map(ScriptedHttpServer.Turn::prompt)
                            .distinct())
                    .hasSize(openings);
        }
    }

    /** As a run measures a point: again, if the target drops it. */
    private static Measurement probed(LiveTarget target, int requests) {
        return new Prober(target, PointTemplate.of(new Rule.MaxRequests(requests)), Budget.UNLIMITED)
                .measure(new Load.Synchronous())
                .orElseThrow();
    }

    /** Returns the second of two points that ask for 128 tokens. */
    private static Measurement corrected(ToIntFunction<String> serverCount, List<Integer> ownCounts)
            throws IOException {
        try (var server = new ScriptedHttpServer(turn -> {
                    Thread.sleep(5);
                    turn.finish(Events.content("a") + Events.usage(serverCount.applyAsInt(turn.prompt()), 1));
                });
                var target = connect(server.config(), lengths(128, 1), true)) {
            var _ = probed(target, 30);
            Measurement second = probed(target, 30);
            server.posts.forEach(post -> ownCounts.add(Tokenizer.bundled().count(post.prompt())));
            return second;
        }
    }

    @Test
    void aTemplatesOverheadIsTakenOff() throws IOException {
        var ownCounts = new ArrayList<Integer>();
        Measurement point = corrected(prompt -> Tokenizer.bundled().count(prompt) + 13, ownCounts);
        assertThat(point.metrics().usage().promptDriftTokens()).isZero();
        assertThat(ownCounts.subList(25, 60)).containsOnly(115);
    }

    @Test
    void lengthsConvergeOnAModelWithOneTokenAByte() throws IOException {
        Measurement point = corrected(prompt -> prompt.length() + 19, new ArrayList<>());
        assertThat(point.metrics().usage().promptDriftTokens()).isCloseTo(0, within(8.0));
    }

    private static ScriptedHttpServer countingAByteAsAToken() throws IOException {
        return new ScriptedHttpServer(turn -> {
            Thread.sleep(5);
            turn.finish(Events.content("a") + Events.usage(turn.prompt().length(), 1));
        });
    }

    @Test
    void aPointWhoseFirstPromptsWereFarTooLongStartsAgain() throws IOException {
        try (var server = countingAByteAsAToken();
                var target = connect(server.config(), lengths(128, 1), true)) {
            Measurement first = probed(target, 20);
            assertThat(first.requests(Status.SUCCESSFUL)).isEqualTo(20);
            assertThat(first.metrics().usage().promptDriftTokens()).isCloseTo(0, within(20.0));
        }
    }

    @Test
    void aPointThatWasDroppedCountsTowardTheRunsTokens() throws IOException {
        try (var server = countingAByteAsAToken();
                var target = connect(server.config(), lengths(128, 1), true)) {
            var prober = new Prober(target, PointTemplate.of(new Rule.MaxRequests(1000)), new Budget(600, 20_000));
            var _ = prober.measure(new Load.Synchronous());

            assertThat(prober.halt().orElseThrow().cause()).isEqualTo(Halt.Cause.OUT_OF_TOKENS);
            // The server's count of a prompt is known only from its reply, so the last can be a little over.
            assertThat(server.posts.stream()
                            .mapToInt(post -> post.prompt().length() + 1)
                            .sum())
                    .isBetween(19_000, 20_500);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 141})
    void aCountThatNeverChangesIsReportedAndLeftAlone(int count) throws IOException {
        var ownCounts = new ArrayList<Integer>();
        assertThat(corrected(_ -> count, ownCounts).metrics().usage().promptDriftTokens())
                .isEqualTo(count - 128.0);
        assertThat(ownCounts).allMatch(tokens -> tokens <= 141);
        assertThat(ownCounts.stream().filter(tokens -> tokens != 128)).hasSizeLessThan(4);
    }

    @Test
    void aRefusalThatGivesTheLengthTeachesItToo() throws IOException {
        try (var server = new ScriptedHttpServer(turn -> {
                    int tokens = turn.prompt().length();
                    if (tokens > 300) {
                        turn.whole(400, "{\"error\":{\"message\":\"too long\",\"n_prompt_tokens\":" + tokens + "}}");
                    } else {
                        turn.finish(Events.content("a") + Events.usage(tokens, 1));
                    }
                });
                var target = connect(server.config(), lengths(128, 1), true)) {
            assertThat(probed(target, 20).requests(Status.SUCCESSFUL)).isGreaterThan(14);
        }
    }
}
