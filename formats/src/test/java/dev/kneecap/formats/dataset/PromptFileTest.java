package dev.kneecap.formats.dataset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.formats.dataset.Prompt.Turn;
import dev.kneecap.formats.dataset.PromptFile.Format;
import dev.kneecap.formats.dataset.PromptFile.Options;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PromptFileTest {
    @TempDir
    Path folder;

    private List<Prompt> read(String name, String text, Map<String, List<String>> mappings) throws IOException {
        List<Prompt> prompts = new ArrayList<>();
        try (PromptFile file =
                PromptFile.open(Files.writeString(folder.resolve(name), text), new Options(Format.AUTO, mappings))) {
            file.forEachRemaining(prompts::add);
            assertThat(file.hasNext()).isFalse();
        }
        return prompts;
    }

    private List<Prompt> read(String text) throws IOException {
        return read("prompts", text, Map.of());
    }

    private static Prompt prompt(String... turns) {
        return new Prompt(null, Arrays.stream(turns).map(Turn::of).toList());
    }

    @Test
    void textHasAPromptALine() throws IOException {
        assertThat(read("p.TXT", "\uFEFF{\"prompt\", one\r\n \r\ntwo", Map.of()))
                .containsExactly(prompt("{\"prompt\", one"), prompt("two"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id,System Prompt,Questions,output_tokens_count,input_tokens_count\n1,Be brief,\"Why,\n so?\",20,7\n",
                "My prompts\n\nprefix;text;prompt;completion_tokens_count;prompt_tokens_count\nBe brief;\"Why,\n so?\";no;20,0;7\n",
                "[{\"system\":\"Be brief\",\"prompt\":\"Why,\\n so?\",\"output_tokens_count\":20,\"prompt_tokens_count\":7}]"
            })
    void tablesAreReadByTheUsualNames(String text) throws IOException {
        assertThat(read(text)).containsExactly(new Prompt("Be brief", List.of(new Turn("Why,\n so?", 20, 7, null))));
    }

    @Test
    void numberedColumnsMakeAConversation() throws IOException {
        assertThat(read("prompt_10,prompt-2,prompt_0,output_tokens_count_2\nc,b,a,0\n,,d,\n"))
                .containsExactly(
                        new Prompt(null, List.of(Turn.of("a"), new Turn("b", 1, null, null), Turn.of("c"))),
                        prompt("d"));
    }

    @Test
    void jsonRowsMayDifferButKeepTheFirstRowsChoice() throws IOException {
        assertThat(read("""
                {"instruction": " a ", "input": "x"}
                {"input": "y", "instruction": "b", "system": "s"}
                """)).containsExactly(prompt(" a "), new Prompt("s", List.of(Turn.of("b"))));
    }

    @Test
    void mappingsReplaceTheUsualNames() throws IOException {
        String text = "prompt,Body,image,system,n\nno,yes,a.png,s,3\n";
        assertThat(read(
                        "p.csv",
                        text,
                        Map.of("text_column", List.of("other", "body"), "output_tokens_count_column", List.of("n"))))
                .containsExactly(new Prompt(null, List.of(new Turn("yes", 3, null, null))));
        assertThatThrownBy(() -> read("p.csv", text, Map.of("image_column", List.of("image"))))
                .hasMessageContaining("image_column is not supported");
        assertThatThrownBy(() -> read("p.csv", text, Map.of("prefix_column", List.of("system"))))
                .hasMessageContaining("must give text_column");
        assertThatThrownBy(() ->
                        read("p.csv", text, Map.of("text_column", List.of("body"), "prefix_column", List.of("sys"))))
                .hasMessageContaining("prefix_column named sys");
    }

    @Test
    void shareGptGivesEachOpeningExchange() throws IOException {
        List<String> rows = Stream.of(
                        "",
                        "{'from':'gpt','value':'x'},{'from':'human','value':'y'},{'from':'gpt','value':'z'}",
                        "{'from':'human','value':'a'},{'from':'gpt','value':'b'},{'from':'human','value':'more'}",
                        "{'from':'human','value':'x'},{'from':'gpt','value':null}",
                        "{'from':'user','value':'c'},{'from':'assistant','value':'d'}")
                .map(messages -> ("{'id':1,'conversations':[" + messages + "]}").replace('\'', '"'))
                .toList();
        List<Prompt> expected = List.of(
                new Prompt(null, List.of(new Turn("a", null, null, "b"))),
                new Prompt(null, List.of(new Turn("c", null, null, "d"))));
        assertThat(read(String.join("\n", rows))).isEqualTo(expected);
        assertThat(read(rows.toString())).isEqualTo(expected);
        assertThat(folder.toFile().list()).containsExactly("prompts");
    }

    @Test
    void readsNoFurtherThanAsked() throws IOException {
        Path path = Files.writeString(folder.resolve("p.json"), "[{\"text\":\"a\"},{\"text\":\"b\"},broken");
        try (PromptFile first = PromptFile.open(path, Options.DEFAULTS)) {
            assertThat(first.next()).isEqualTo(prompt("a"));

            assertThat(first.next()).isEqualTo(prompt("b"));
            assertThatThrownBy(first::hasNext).hasMessageContaining("not valid JSON");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            prompt,Images/a,b.png                      | column 'Images' (image_column) is not supported
            {"prompt":"a","tools":[{}]}                | column 'tools' (tools_column) is not supported
            {"conversations":[],"audio_0":"a.wav"}     | (audio_column) is not supported
            prompt,id/a,1/,2                           | line 3: the row has no prompt in 'prompt'
            prompt/Hello, world                        | put quotes around a value
            kind,body/,a/question,Why?                 | found the columns 'kind', 'body'
            {"messages":[]}                            | found the columns 'messages'
            {"prompt":["a"]}                           | is a list or an object
            prompt,system_0,system_1/a,b,c             | is a second system prompt
            {"conversations":[]}                       | opens with 'human', then 'gpt'
            """)
    void refusesWhatItCannotSend(String rows, String message) {
        assertThatThrownBy(() -> read(rows.replace('/', '\n')))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
    }
}
