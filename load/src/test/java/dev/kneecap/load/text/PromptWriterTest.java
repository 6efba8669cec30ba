package dev.kneecap.load.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.workload.Content;
import dev.kneecap.analysis.workload.Request;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PromptWriterTest {
    private static final String MARKER = "r7f3a91-p2";
    private static final Tokenizer BUNDLED = Tokenizer.bundled();
    private static final Tokenizer BYTES = text -> text.getBytes(UTF_8).length;
    /** SentencePiece with byte fallback alone: each space, and the start, becomes a mark of three bytes. */
    private static final Tokenizer MARKED_BYTES = text -> BYTES.count(("▁" + text).replace(' ', '▁'));
    /** A vocabulary with tokens that span two words. */
    private static final Tokenizer PHRASES =
            text -> BUNDLED.count(text.replaceAll("\\b(good|new|last) (time|year|day)\\b", "x"));

    static Stream<Tokenizer> tokenizers() {
        return Stream.of(BUNDLED, BYTES, MARKED_BYTES, PHRASES);
    }

    private static Request holding(Content content) {
        return new Request(0, 1, 0, content, null);
    }

    private static List<String> prompts(long seed, int point, String marker) {
        var writer = new PromptWriter(BUNDLED, seed, point, marker);
        return Stream.generate(() -> writer.write(Request.of(64, 1), 64).user())
                .limit(5)
                .toList();
    }

    @ParameterizedTest
    @MethodSource("tokenizers")
    void everyKindOfPromptHasExactlyTheLengthAskedFor(Tokenizer tokenizer) {
        List<Request> requests = List.of(
                Request.of(1, 1),
                holding(new Content.SharedPrefix(3, 2)),
                holding(new Content.SharedPrefix(4, 30)),
                holding(new Content.HashedBlocks(List.of(7L, 8L, 9L), 16)));
        int[] lengths = IntStream.concat(IntStream.range(tokenizer.count("a"), 70), IntStream.of(20_000))
                .toArray();
        for (String marker : Arrays.asList(MARKER, null)) {
            var writer = new PromptWriter(tokenizer, 1, 0, marker);
            for (Request request : requests) {
                for (int tokens : lengths) {
                    Prompt prompt = writer.write(request, tokens);
                    int system = prompt.system() == null ? 0 : tokenizer.count(prompt.system());
                    assertThat(system + tokenizer.count(prompt.user()))
                            .as("%s", prompt)
                            .isEqualTo(tokens);
                }
            }
        }
    }

    @Test
    void twoPointsOfFiveRequestsHaveTenOpenings() {
        Stream<String> all = Stream.concat(prompts(1, 0, MARKER).stream(), prompts(1, 1, MARKER).stream());
        assertThat(all.map(text -> List.of(text.split(" ", -1)).subList(0, 16)))
                .hasSize(10)
                .doesNotHaveDuplicates();
    }

    @Test
    void theSeedAndPointDecideTheTextAfterTheMarker() {
        assertThat(prompts(1, 2, MARKER))
                .isEqualTo(prompts(1, 2, MARKER))
                .allMatch(text -> text.startsWith(MARKER + " "))
                .doesNotContainAnyElementsOf(prompts(2, 1, MARKER));
    }

    @Test
    void withoutAMarkerTheSeedAlonePinsThePrompts() {
        assertThat(prompts(1, 0, null)).isEqualTo(prompts(1, 5, null)).doesNotContainAnyElementsOf(prompts(2, 0, null));
    }

    @Test
    void equalPrefixIdsShareTheSystemTextAndNothingElse() {
        var writer = new PromptWriter(BUNDLED, 1, 0, MARKER);
        Prompt first = writer.write(holding(new Content.SharedPrefix(0, 40)), 100);
        Prompt other = writer.write(holding(new Content.SharedPrefix(1, 40)), 100);
        Prompt again = writer.write(holding(new Content.SharedPrefix(0, 40)), 100);

        assertThat(first.system()).startsWith(MARKER).isEqualTo(again.system()).isNotEqualTo(other.system());
        assertThat(BUNDLED.count(first.system())).isEqualTo(40);
        assertThat(first.user()).isNotEqualTo(again.user());
    }

    @Test
    void aPrefixShorterThanTheMarkerStillOpensWithIt() {
        Prompt prompt = new PromptWriter(BUNDLED, 1, 0, MARKER).write(holding(new Content.SharedPrefix(0, 2)), 100);
        assertThat(prompt.system()).startsWith(MARKER);
    }

    @Test
    void equalBlockIdsGiveEqualBlocks() {
        var writer = new PromptWriter(BUNDLED, 1, 0, MARKER);
        int shared = 1 + 2 * 16;
        Function<List<Long>, List<String>> words =
                ids -> List.of(writer.write(holding(new Content.HashedBlocks(ids, 16)), 60)
                        .user()
                        .split(" ", -1));
        List<String> first = words.apply(List.of(1L, 2L, 3L, 4L));
        List<String> fork = words.apply(List.of(1L, 2L, 5L, 6L));

        assertThat(first.subList(0, shared)).startsWith(MARKER).isEqualTo(fork.subList(0, shared));
        assertThat(first.subList(shared, shared + 3)).isNotEqualTo(fork.subList(shared, shared + 3));
    }

    @Test
    void aDataSetsWordsPassThroughBehindTheMarker() {
        var writer = new PromptWriter(BUNDLED, 1, 0, MARKER);
        assertThat(writer.write(holding(new Content.Text(null, "Hi")), 9)).isEqualTo(new Prompt(null, MARKER + " Hi"));
        assertThat(writer.write(holding(new Content.Text("Be brief", "Hi")), 9))
                .isEqualTo(new Prompt(MARKER + " Be brief", "Hi"));
        assertThat(new PromptWriter(BUNDLED, 1, 0, null).write(holding(new Content.Text(null, "Hi")), 9))
                .isEqualTo(new Prompt(null, "Hi"));
    }

    @Test
    void aTokenizerWithNoUsablePiecesIsRefused() {
        assertThatThrownBy(() -> new PromptWriter(_ -> 1, 1, 0, null))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("exact length");
    }

    @Test
    void theBundledTokenizerReadsSpecialTokensAsText() {
        assertThat(BUNDLED.count("<|endoftext|>")).isGreaterThan(1);
    }
}
