package dev.kneecap.formats.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.workload.Content;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.formats.trace.TraceFile.Options;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TraceFileTest {
    private static final String HEADER = "timestamp,input_length,output_length\n";

    @TempDir
    Path folder;

    private List<Request> read(String text, Options options) throws IOException {
        return TraceFile.read(Files.writeString(folder.resolve("trace"), text), options)
                .arrivals();
    }

    /** The times of a trace with these stamps, with or without block ids. */
    private double[] seconds(String stamps, boolean ids, TraceLayout layout, StampUnit unit) throws IOException {
        String rows = Arrays.stream(stamps.split("~"))
                .map(stamp -> stamp + ",5,5" + (ids ? ",[1]\n" : "\n"))
                .collect(Collectors.joining());
        return read(
                        (ids ? HEADER.replace("\n", ",hash_ids\n") : HEADER) + rows,
                        new Options(layout, Map.of(), 512, unit))
                .stream()
                .mapToDouble(Request::arrivalSeconds)
                .toArray();
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            2023-11-16 23:59:59.9999999~2023-11-17 00:00:01.2500000, false, AUTO,            ,   1.2500001
            2024-05-10T02:00:00+02:00~2024-05-10 00:00:03.5Z,        false, AZURE,           ,   3.5
            01/02/2024 11:59:59 AM~01/02/2024 12:00:01 PM,           false, AUTO,            ,   2
            12.02.2024 23:59:59~13.02.2024 00:00:01,                 false, AUTO,            ,   2
            1/31/2024 23:59:59~2/1/2024 00:00:01,                    false, AUTO,            ,   2
            0~1500,                                                  true,  AUTO,            ,   1.5
            0~0,                                                     true,  AUTO,            ,   0
            0~1.5,                                                   true,  AUTO,            ,   1.5
            10~11.5,                                                 false, AUTO,            ,   1.5
            0~2,                                                     false, AUTO,            ,   2
            0~1500,                                                  false, MOONCAKE,        ,   1.5
            0~1500,                                                  true,  TRACE_SYNTHETIC, ,   1500
            0~1500,                                                  false, AUTO,            MS, 1.5
            0~1500,                                                  true,  MOONCAKE,        S,  1500
            2000000000~5000000000,                                   false, AUTO,            NS, 3
            1700000000.000000001~1700000001.000000003,               true,  MOONCAKE,        ,   1.000000002
            1700000000000~1700000001500,                             false, TRACE_SYNTHETIC, ,   1.5
            1700000000000000000~1700000000000000003,                 false, AUTO,            ,   3e-9
            """)
    void eachTraceIsReadInItsOwnUnit(String stamps, boolean ids, TraceLayout layout, StampUnit unit, double gap)
            throws IOException {
        assertThat(seconds(stamps, ids, layout, unit)).containsExactly(new double[] {0, gap}, within(1e-10));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            0~1500,                                  false, AUTO,     add time_unit=s or time_unit=ms
            0~1500.5,                                true,  AUTO,     add time_unit=s or time_unit=ms
            0~1~2,                                   true,  AUTO,     add time_unit=s or time_unit=ms
            0~1.5,                                   true,  MOONCAKE, add time_unit=s or time_unit=ms
            1700000000~0,                            false, AUTO,     is not on the same clock
            1.70E+12~1.70E+12,                       false, AUTO,     rounded by a spreadsheet
            01/02/2024 23:59:59~02/02/2024 00:00:01, false, AUTO,     could have the day or the month first
            13/02/2024 00:00:00~02/14/2024 00:00:00, false, AUTO,     the other way round
            11/16/2023 18:17,                        false, AUTO,     use the original file
            17:04.0,                                 false, AUTO,     use the original file
            45246.76184~45246.76185,                 false, AZURE,    use the original file
            01/02/24 00:00:00,                       false, AUTO,     a year of four digits
            2024-01-01 25:00:00,                     false, AUTO,     impossible time
            """)
    void doubtfulTimesAreRefused(String stamps, boolean ids, TraceLayout layout, String message) {
        assertThatThrownBy(() -> seconds(stamps, ids, layout, null))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("line ", "column 'timestamp'", message);
    }

    @Test
    void datesThatASpreadsheetTurnedIntoDayNumbersAreRefused() {
        assertThatThrownBy(() -> read(
                        "TIMESTAMP,ContextTokens,GeneratedTokens\n45246.76184,5,5\n45246.76185,5,5", Options.DEFAULTS))
                .hasMessageContaining("day number");
    }

    @Test
    void requestsAreSortedAndNoneIsEmpty() throws IOException {
        assertThat(read("Timestamp (ms);Context Tokens;GeneratedTokens\n900;7;0\n400;0;3\n900;2;2\n", Options.DEFAULTS))
                .containsExactly(
                        Request.of(1, 3), new Request(7, 1, 0.5, null, null), new Request(2, 2, 0.5, null, null));
    }

    @Test
    void blockIdsComeFromJsonOrCsvUnderAnyName() throws IOException {
        Options renamed =
                new Options(TraceLayout.AUTO, Map.of("hash_ids_column", "Blocks", "timestamp_column", "t"), 64, null);
        Request expected = new Request(65, 2, 0, new Content.HashedBlocks(List.of(4L, 9L), 64), null);
        assertThat(read("{\"t\":0,\"input_length\":65,\"output_length\":2,\"blocks\":[4,9.0]}", renamed))
                .containsExactly(expected);
        assertThat(read("t,input_length,output_length,blocks\n0,65,2,\"[4, 9]\"", renamed))
                .containsExactly(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0,513,1,[1]  | has 1 ids, but 513 tokens make 2 blocks of 512
            0,5,1,[-1]   | list of whole numbers
            0,5,1,[x]    | list of whole numbers
            0,-5,1,      | must be a whole number
            0,5.5,1,     | must be a whole number
            0,5,,        | has no value
            ,,,          | has no requests
            """)
    void impossibleRowsAreRefused(String row, String message) {
        assertThatThrownBy(() -> read(HEADER.replace("\n", ",hash_ids\n") + row, Options.DEFAULTS))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void readsTheRealTraces() {
        String data = System.getProperty("kneecap.fieldData", "");
        assumeTrue(!data.isBlank(), "no field data");
        List<Request> azure = TraceFile.read(Path.of(data, "traces/azure-2023-conv.csv"), Options.DEFAULTS)
                .arrivals();
        assertThat(azure).hasSize(2000);
        assertThat(azure.get(1).arrivalSeconds()).isCloseTo(4.314579, within(1e-9));
        List<Request> mooncake = TraceFile.read(Path.of(data, "traces/mooncake-conversation.jsonl"), Options.DEFAULTS)
                .arrivals();
        assertThat(mooncake.getLast().arrivalSeconds()).isEqualTo(669);
        assertThat(mooncake).allMatch(request -> request.content() instanceof Content.HashedBlocks);
    }
}
