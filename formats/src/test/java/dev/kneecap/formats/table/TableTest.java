package dev.kneecap.formats.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kneecap.analysis.BadInputException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableTest {
    private static final Table.Expected LOAD_AND_MS = new Table.Expected(
            "load and ttft_ms",
            header -> header.has("load") && header.has("ttft_ms"),
            Set.of("load", "ttft_ms")::contains);

    @TempDir
    Path folder;

    private List<Row> rows(String text) throws IOException {
        List<Row> rows = new ArrayList<>();
        try (Table table = Table.open(Files.writeString(folder.resolve("t.csv"), text), LOAD_AND_MS)) {
            for (Row row = table.next(); row != null; row = table.next()) {
                rows.add(row);
            }
        }
        return rows;
    }

    private List<Double> numbers(String text) throws IOException {
        return rows(text).stream()
                .flatMap(row -> Stream.of(row.quantity("load"), row.quantity("ttft_ms")))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "load,ttft_ms\n1,1234\n2.5,20000.5\n",
                "\uFEFFload,ttft_ms\r\n1,1234\r\n2.5,20000.5",
                "load,ttft_ms\r1,1234\r2.5,20000.5\r",
                "Load ; TTFT (ms)\n1 ; 1.234\n2,5 ; 20.000,5\n",
                "load\tttft ms\n1\t1\u00a0234\n2,5\t20 000,5\n",
                "load, ttft_ms\n1, \"1,234\"\n2.5, \"20,000.5\"\n",
                "load,ttft_ms\n1,1.234\n\"2,5\",\"20.000,5\"\n",
                "sep=;\nRun 3, Tuesday\n\nload;ttft_ms;\n1;1234;\n\n  \n2.5;2.00005E+4;\n;;\n",
                "\"load\";\"ttft_ms\"\n\"1\";\"1234\"\n\"2.5\";\"20000.5\"\n",
                ",ttft_ms,load\n0,1234,1,\n1,20000.5,2.5,\n",
                "{\"load\": 1, \"ttft_ms\": 1234}\n\n{\"TTFT_ms\": \"20000.5\", \"load\": 2.5}\n",
                "\uFEFF[{\"load\": 1, \"ttft_ms\": 1234, \"x\": {\"y\": []}}, {\"load\": 2.5, \"ttft_ms\": 20000.5}]"
            })
    void readsLikeACleanFile(String text) throws IOException {
        assertThat(numbers(text)).containsExactly(1.0, 1234.0, 2.5, 20000.5);
    }

    @Test
    void aPointIsADecimalMarkInACommaSeparatedFile() throws IOException {
        assertThat(numbers("load,ttft_ms,devices\n1,1.234,\"0,1\"\n")).containsExactly(1.0, 1.234);
    }

    @Test
    void aCountSettlesTheDecimalMark() throws IOException {
        assertThat(rows("load;ttft_ms\n4.808;1\n3.000;1\n"))
                .extracting(row -> row.count("load", 9999))
                .containsExactly(4808, 3000);
        assertThatThrownBy(() -> rows("load;ttft_ms\n3.000;1\n").getFirst().count("load", 9999))
                .hasMessageContaining("could be");
    }

    @Test
    void blankCellsAreMissing() throws IOException {
        assertThat(numbers("load\tttft_ms\n\t1\n2\tN/A\n")).containsExactly(null, 1.0, 2.0, null);
        assertThat(numbers("{\"load\":null,\"ttft_ms\":1}{\"load\":2}")).containsExactly(null, 1.0, 2.0, null);
    }

    @Test
    void linesCountTitlesEmptyRowsAndBreaksInsideCells() throws IOException {
        assertThat(rows("Title\r\n\r\nload,ttft_ms,note\r\n1,2,\"a\r\nb\"\r\n\r\n3,4,\r\n"))
                .extracting(Row::line)
                .containsExactly(4L, 7L);
        assertThat(rows("[\n{\"load\":1,\n\"ttft_ms\":2},\n{}]"))
                .extracting(Row::line)
                .containsExactly(2L, 4L);
    }

    static Stream<List<String>> faults() {
        return Stream.of(
                List.of("load;ttft_ms\n1;1.234\n", "line 2, column 'ttft_ms': '1.234' could be 1.234 or 1234"),
                List.of("load;ttft_ms;version\n1;1,234;0.6\n", "'1,234' could be"),
                List.of("load,ttft_ms\n1,\"1,234\"\n", "write 1.2340 or 1234"),
                List.of("load;ttft_ms\n0.5;12,5\n", "'12,5' does not go with '0.5'"),
                List.of("load,ttft_ms\n1,2\n1,12,5\n", "line 3: '1,12,5' has 3 cells, but the header has 2"),
                List.of("load,ttft_ms\n1,2\n1,5,\n", "line 3: '1,5,' has 3 cells"),
                List.of("load,ttft_ms\n1\n", "line 2: '1' has 1 cell"),
                List.of("load,ttft_ms\n1,12 ms\n", "'12 ms' is not a number"),
                List.of("load,ttft_ms\n1,\u001b[2J\u001b\n", "is not a number"),
                List.of("load,ttft_ms\n1,1e999\n", "out of range"),
                List.of("load,ttft_ms\n1,\"2\n3,4\n", "line 2: a quoted value does not end"),
                List.of("load,ttft_ms,Load\n1,2,3\n", "two columns are named 'load'"),
                List.of("run,load,ttft_ms\na,1,2\nTotal,1,2\n", "line 3: 'Total' looks like a row of totals"),
                List.of("Title\nrate;ms\n1;2\n", "expected load and ttft_ms, but found the columns 'rate', 'ms'"),
                List.of("{\"rate\": 1}", "found the columns 'rate'"),
                List.of("{\"load\":1,\"ttft_ms\":NaN}", "column 'ttft_ms'"),
                List.of("{\"load\":1,\"ttft_ms\":1e-999999999}", "out of range"),
                List.of("{\"load\":1,\"ttft_ms\":[2]}", "is a list"),
                List.of("{\"load\":1,\"ttft_ms\":2}\n{\"load\":", "line 2: not valid JSON"),
                List.of("[{\"load\":1,\"ttft_ms\":2}", "not valid JSON"),
                List.of("// runs\n{\"load\":1}", "line 1: not valid JSON"),
                List.of("[[1, 2]]", "each row must be a JSON object"),
                List.of(" \n", "the file is empty"));
    }

    @ParameterizedTest
    @MethodSource("faults")
    void aFaultIsNamedWithItsPlace(List<String> textAndMessage) {
        assertThatThrownBy(() -> numbers(textAndMessage.getFirst()))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("t.csv", textAndMessage.getLast())
                .hasMessageNotContaining("\u001b");
    }

    @Test
    void theSizeLimitIsForARowNotForTheFile() throws IOException {
        String half = "x".repeat(TextFile.MAX_ROW_CHARS / 2);
        assertThat(rows("load,ttft_ms\n" + ("1," + half + "\n").repeat(3))).hasSize(3);
        assertThatThrownBy(() -> rows("load,ttft_ms\n1," + half.repeat(3)))
                .hasMessageContaining("line 2: the row is longer than the limit");
        assertThatThrownBy(() -> rows("{\"load\":\"" + half.repeat(3)))
                .hasMessageContaining("line 1: the row is longer than the limit");
    }

    @Test
    void filesThatCannotBeReadAreNamed() throws IOException {
        Path wide = Files.writeString(folder.resolve("wide.csv"), "load,ttft_ms", StandardCharsets.UTF_16);
        assertThatThrownBy(() -> Table.open(wide, LOAD_AND_MS)).hasMessageContaining("wide.csv: not UTF-8");
        assertThatThrownBy(() -> Table.open(folder.resolve("none"), LOAD_AND_MS))
                .hasMessageContaining("no such file");
        assertThatThrownBy(() -> Table.open(folder, LOAD_AND_MS)).isInstanceOf(BadInputException.class);
    }

    @Property(seed = "7", tries = 300)
    void digitsReadTheSameWithAndWithoutASign(@ForAll @IntRange(min = 0) int value) {
        // The sign sends the text down the general path, past the short cut for bare digits.
        assertThat(new NumberStyle(false).read("" + value, false))
                .isEqualTo(new NumberStyle(false).read("+" + value, false));
    }
}
