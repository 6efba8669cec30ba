package dev.kneecap.load.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.knuddels.jtokkit.Encodings;
import com.knuddels.jtokkit.api.EncodingType;
import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.workload.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TokenizerTest {
    @TempDir
    Path folder;

    private Tokenizer load(String json) throws IOException {
        return Tokenizer.load(
                Files.writeString(folder.resolve("tokenizer.json"), json).toString());
    }

    static Stream<String> files() {
        List<String> words = List.of("time year people way day man thing life child world the and with".split(" ", -1));
        return Stream.of(
                TokenizerFiles.bytes(), TokenizerFiles.sentencePiece(words), TokenizerFiles.sentencePiece(List.of()));
    }

    @Test
    void aCountHasNoTruncationPaddingOrSpecialTokens() throws IOException {
        try (Tokenizer tokenizer = load(TokenizerFiles.bytes())) {
            assertThat(tokenizer.count("a b".repeat(1000))).isEqualTo(3000);
            assertThat(tokenizer.count("中😀\0")).isEqualTo(8);
            assertThat(tokenizer.count("")).isZero();
        }
    }

    @Test
    void aModelFolderAndAByteOrderMarkAreFine() throws IOException {
        Files.writeString(folder.resolve("tokenizer.json"), "\uFEFF" + TokenizerFiles.bytes());
        try (Tokenizer tokenizer = Tokenizer.load(folder.toString())) {
            assertThat(tokenizer.count("four")).isEqualTo(4);
        }
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("files")
    void promptsAreExactUnderARealTokenizer(String json) throws IOException {
        try (Tokenizer tokenizer = load(json)) {
            var writer = new PromptWriter(tokenizer, 1, 0, "r7f3a91-p2");
            for (int tokens : List.of(tokenizer.count("t"), 7, 16, 17, 128, 5000)) {
                assertThat(tokenizer.count(
                                writer.write(Request.of(tokens, 1), tokens).user()))
                        .isEqualTo(tokens);
            }
        }
    }

    @Test
    void whatIsNotATokenizerIsNamed() {
        assertThatThrownBy(() -> Tokenizer.load(folder.toString()))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("there is no file");
        assertThatThrownBy(() -> Tokenizer.load(folder + "/absent"))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("absent", "no such file");
        assertThatThrownBy(() -> load("{\"hidden_size\": 1}"))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll(folder.toString(), "not a tokenizer.json");
    }

    @Test
    void aClosedTokenizerRefusesToCount() throws IOException {
        Tokenizer tokenizer = load(TokenizerFiles.bytes());
        tokenizer.close();
        tokenizer.close();
        assertThatThrownBy(() -> tokenizer.count("a")).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void theTelemetryCodeIsNotOnTheClassPath() {
        assertThat(getClass().getResource("/ai/djl/util/Ec2Utils.class")).isNull();
    }

    @Test
    void theBundledCountOfALongTextEqualsTheUnslicedCount() {
        String text = "It's  1234567 o'clock,\n\n  naïve 中文 friend!  ".repeat(9000);
        var whole = Encodings.newLazyEncodingRegistry().getEncoding(EncodingType.CL100K_BASE);
        assertThat(Tokenizer.bundled().count(text)).isEqualTo(whole.countTokensOrdinary(text));
    }
}
