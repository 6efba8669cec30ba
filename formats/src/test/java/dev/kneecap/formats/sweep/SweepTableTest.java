package dev.kneecap.formats.sweep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.result.Sweep;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SweepTableTest {
    @TempDir
    Path folder;

    private final List<String> notes = new ArrayList<>();

    private List<Curve> read(String text, Map<String, String> headers, Axis axis) throws IOException {
        return SweepTable.read(Files.writeString(folder.resolve("runs.csv"), text), headers, axis, notes::add).stream()
                .map(Sweep::curve)
                .toList();
    }

    private Curve curve(String text, Axis axis) throws IOException {
        return read(text, Map.of(), axis).getFirst();
    }

    private List<Set<Caveat>> caveats(String text) throws IOException {
        return curve(text, Axis.RATE).points().stream()
                .map(OperatingPoint::caveats)
                .toList();
    }

    @Test
    void groupsRowsIntoSweepsInTheFilesOrder() throws IOException {
        List<Curve> curves = read("""
                sweep,axis,load,output_tokens_per_s,ttft_ms,latency_stat,preemptions
                z,QPS,Infinity,900,50,mean,7
                a,,4,,30,unstated,
                z,rate,1,100,,mean,0
                """, Map.of(), Axis.BURST);
        assertThat(curves).extracting(Curve::name).containsExactly("z", "a");
        assertThat(curves).extracting(Curve::axis).containsExactly(Axis.RATE, Axis.BURST);
        List<OperatingPoint> z = curves.getFirst().points();
        assertThat(z.getFirst().latenciesMs()).isEmpty();
        assertThat(z.getLast().isUnthrottled()).isTrue();
        assertThat(z.getLast().latenciesMs()).isEqualTo(Map.of(Latency.parse("ttft_mean"), 50.0));
        assertThat(z.getLast().preemptions()).isEqualTo(7);
        OperatingPoint a = curves.getLast().points().getFirst();
        assertThat(a.throughput()).isNull();
        assertThat(a.latenciesMs()).isEqualTo(Map.of(Latency.DEFAULT, 30.0));
    }

    @Test
    void aLoadThatIsMappedFromARatesHeaderIsJudgedAsARate() throws IOException {
        String table = "QPS,x,output_tokens_per_s\n1,1,100\n2,2,200\n8,8,450\n";

        assertThat(read(table, Map.of("load", "qps"), null)
                        .getFirst()
                        .points()
                        .getLast()
                        .caveats())
                .containsExactly(Caveat.FELL_BEHIND);
        assertThat(read(table, Map.of("load", "x"), null).getFirst().axis()).isEqualTo(Axis.UNNAMED);
    }

    @Test
    void aLoneKnobIsTheLoad() throws IOException {
        Curve sweep = read("Concurrency;Output tokens/s\n1;100,5\n4;380\n", Map.of(), null)
                .getFirst();

        assertThat(sweep.axis()).isEqualTo(Axis.CONCURRENCY);
        assertThat(sweep.points()).extracting(OperatingPoint::load).containsExactly(1.0, 4.0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"concurrency,request_rate", "users,qps", "qps,x"})
    void aKnobThatMayHaveBeenMeasuredIsNotTakenForTheLoad(String headers) {
        assertThatThrownBy(() -> read(headers + ",output_tokens_per_s\n1,2,100\n4,7,380\n", Map.of(), null))
                .hasMessageContaining("--column");
    }

    @Test
    void namesGiveTheStatisticAndTheUnit() throws IOException {
        Curve curve = curve("Load,TTFT p99.9 (s),median_tpot_ms,e2e_s,ttft_std_ms\n1,2,3,4,5\n", null);
        assertThat(curve.name()).isEqualTo("runs");
        assertThat(curve.axis()).isEqualTo(Axis.UNNAMED);
        assertThat(curve.points().getFirst().latenciesMs())
                .isEqualTo(Map.of(
                        Latency.parse("ttft_p999"),
                        2000.0,
                        Latency.parse("tpot_p50"),
                        3.0,
                        Latency.parse("e2e"),
                        4000.0));
    }

    @Test
    void mappedHeadersWinOverTheFilesOwn() throws IOException {
        String text = "load,Offered,ttft,ttft_ms\nlow,0.5,2,7\n";
        OperatingPoint point = read(text, Map.of("load", "offered", "ttft_s", "ttft"), null)
                .getFirst()
                .points()
                .getFirst();
        assertThat(point.load()).isEqualTo(0.5);
        assertThat(point.latenciesMs()).isEqualTo(Map.of(Latency.DEFAULT, 2000.0));
        assertThatThrownBy(() -> read(text, Map.of("tps", "offered"), null)).hasMessageContaining("cannot map");
        assertThatThrownBy(() -> read(text, Map.of("sweep", "run"), null)).hasMessageContaining("mapped columns run");
        assertThatThrownBy(() -> read(text, Map.of("e2e_s", "ttft_ms"), null)).hasMessageContaining("different units");
    }

    @Test
    void repeatsAreAveragedAndGiveTheError() throws IOException {
        List<OperatingPoint> points = curve("load,output_tokens_per_s,ttft_ms\n1,90,10\n2,150,20\n1,110,\n", null)
                .points();
        assertThat(points).extracting(OperatingPoint::throughput).containsExactly(100.0, 150.0);
        assertThat(points).extracting(OperatingPoint::throughputError).containsExactly(10.0, null);
        assertThat(points.getFirst().latenciesMs()).containsEntry(Latency.DEFAULT, 10.0);
    }

    @Test
    void onlyAClosedLoopGetsItsThroughputByLittlesLaw() throws IOException {
        String text = "load,ttft_ms,tpot_ms,output_tokens\n8,20,20,100\n";
        Curve closed = curve(text, Axis.CONCURRENCY);
        assertThat(closed.throughputOrigin()).isEqualTo(Origin.DERIVED);
        assertThat(closed.points().getFirst().throughput()).isEqualTo(400.0);
        assertThat(closed.points().getFirst().latenciesMs()).hasSize(2);
        assertThat(curve(text, Axis.RATE).points().getFirst().throughput()).isNull();
        assertThat(curve("load,e2e_p99_s,output_tokens\n8,2,100\n", Axis.CONCURRENCY)
                        .points())
                .extracting(OperatingPoint::throughput)
                .containsOnlyNulls();
    }

    @Test
    void aRateThatWasNotServedFellBehindWhateverShowsIt() throws IOException {
        List<Set<Caveat>> lastFellBehind = List.of(Set.of(), Set.of(), Set.of(Caveat.FELL_BEHIND));
        assertThat(caveats("load,requests_per_s,ttft_ms\n1,1,5\n2,1.9,5\n4,3.7,5\n"))
                .isEqualTo(lastFellBehind);
        assertThat(caveats("load,output_tokens_per_s,output_tokens\n1,100,100\n2,98,50\n4,370,100\n"))
                .isEqualTo(lastFellBehind);
        assertThat(caveats("load,output_tokens_per_s\n1,100\n2,195\n4,370\n")).isEqualTo(lastFellBehind);
    }

    @Test
    void aRateWellBelowWhatWasServedLaterWasOnlyCutShort() throws IOException {
        assertThat(caveats("load,requests_per_s,ttft_ms\n1,1,5\n2,1.8,5\n4,3.4,5\n8,4.1,900\n"))
                .containsExactly(
                        Set.of(), Set.of(Caveat.TOO_SHORT), Set.of(Caveat.FELL_BEHIND), Set.of(Caveat.FELL_BEHIND));
    }

    @Test
    void aRunsOwnCsvKeepsItsOriginAndCaveats() throws IOException {
        Curve curve = curve(
                "load,origin,caveats,requests_per_s,ttft_ms\n1,simulated,,0.9,5\n2,simulated,growing_queue+failures,2,9\n",
                Axis.RATE);

        assertThat(curve.origin()).isEqualTo(Origin.SIMULATED);
        assertThat(curve.points())
                .extracting(OperatingPoint::caveats)
                .containsExactly(Set.of(), Set.of(Caveat.GROWING_QUEUE, Caveat.FAILURES));
    }

    @Test
    void aRateWithNoEvidenceIsUnverified() throws IOException {
        assertThat(caveats("load,ttft_ms\n1,5\ninf,9\n")).containsExactly(Set.of(Caveat.UNVERIFIED), Set.of());
        assertThat(caveats("load,output_tokens_per_s\n10,100\n20,101\n"))
                .containsExactly(Set.of(Caveat.UNVERIFIED), Set.of(Caveat.FELL_BEHIND));
    }

    @Test
    void anImpossibleLatencyIsNamedAndKeptOut() throws IOException {
        Curve curve = curve("load,output_tokens_per_s,ttft_ms\n1,10,-5\n2,20,0\n3,30,7\n", null);

        assertThat(curve.points())
                .extracting(point -> point.latenciesMs().get(Latency.DEFAULT))
                .containsExactly(null, null, 7.0);
        assertThat(notes)
                .containsExactly(
                        "left out as impossible on line 2: 'ttft_ms' is -5",
                        "left out as impossible on line 3: 'ttft_ms' is 0");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            load,ttft_ms/1,NaN                           | line 2, column 'ttft_ms': 'NaN' is not a number
            load,ttft_ms/0,5                             | line 2: the load must be above zero
            load,ttft_ms/,5                              | line 2: column 'load' has no value
            load,ttft/1,5                                | could be seconds or milliseconds
            load,ttft_ms,ttft_s/1,5,5                    | disagrees with another column
            load,ttft_ms,latency_stat/1,5,max            | 'max' is not a known statistic
            load,ttft_ms,axis/1,5,rate/2,6,concurrency   | line 3: the axis is 'concurrency'
            load,ttft_ms,sweep/1,5,a/2,6,                | line 3: column 'sweep' has no value
            load,ttft_ms,model/1,5,a/1,6,b               | line 3, column 'model': 'b' differs
            load,ttft_ms,input_tokens/1,5,128/1,60,2048  | '2048' differs
            load,ttft_ms                                 | has no rows
            """)
    void refusesWhatCannotBeRight(String rows, String message) {
        assertThatThrownBy(() -> curve(rows.replace('/', '\n'), null))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void readsEveryRealSweep() {
        String data = System.getProperty("kneecap.fieldData", "");
        assumeTrue(!data.isBlank(), "no field data");
        List<Curve> curves = SweepTable.read(Path.of(data, "sweeps.csv"), Map.of(), null, notes::add).stream()
                .map(Sweep::curve)
                .toList();
        assertThat(curves).hasSize(139);
        assertThat(curves)
                .allMatch(curve -> curve.name().startsWith("aic") == (curve.throughputOrigin() == Origin.DERIVED));
        assertThat(curves)
                .filteredOn(curve -> curve.name().equals("kubecon-vllm"))
                .flatExtracting(Curve::points)
                .filteredOn(point -> point.caveats().isEmpty())
                .extracting(OperatingPoint::load)
                .containsExactly(1.0, 31.4, 61.79, 92.19);
    }
}
