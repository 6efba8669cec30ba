package dev.kneecap.reports.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.findings.Findings;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConsoleSummaryTest {
    private static final Latency TTFT = Latency.parse("ttft_p50");

    /** A server that levels off at load 8, at the loads 1, 2, 4 and so on up to {@code top}. */
    private static Findings sweep(String name, Axis axis, int top, String... slos) {
        List<OperatingPoint> points = IntStream.iterate(1, load -> load <= top, load -> 2 * load)
                .mapToObj(load -> new OperatingPoint(
                        load,
                        100.0 * Math.min(load, 8),
                        null,
                        Map.of(TTFT, load <= 8 ? 50.0 + load : 100.0 * load, Latency.parse("tpot_p50"), 10.0 + load),
                        Set.of(),
                        load > 8 && axis.equals(Axis.RATE) ? Set.of(Caveat.FELL_BEHIND) : Set.of(),
                        1.0,
                        Math.max(0, load - 8L)))
                .toList();
        return Findings.of(
                new Curve(name, axis, Origin.SIMULATED, Origin.SIMULATED, "poisson", points),
                Latency.DEFAULT,
                Stream.of(slos).map(Slo::parse).toList());
    }

    private static String unwrapped(Findings findings) {
        return ConsoleSummary.render(findings).replaceAll("\\s+", " ");
    }

    @Test
    void leadsWithTheCapacityAndSaysWhichKneeIsWhich() {
        assertThat(unwrapped(sweep("demo", Axis.RATE, 32, "ttft=55ms")))
                .startsWith(
                        "demo (simulated) Capacity 4 requests/s with poisson arrivals: 400 tokens/s, 50% of the peak,"
                                + " with p50 TTFT <= 55 ms.")
                .containsSubsequence(
                        "Power knee 8 requests/s is the best trade of throughput for p50 TTFT",
                        "Saturation knee 7.",
                        "requests/s (90% interval 7.",
                        "Segmented knee 8 requests/s",
                        "Sustained 8 requests/s",
                        "dominated by 8, fell_behind")
                .doesNotContain("Next");
    }

    @Test
    void saysWhatToDoWhenTheSweepStoppedShort() {
        assertThat(unwrapped(sweep("demo", Axis.CONCURRENCY, 4, "ttft=1s")))
                .contains("Capacity at least concurrency 4", "Not bracketed", "Extend the sweep up to concurrency 8");
    }

    @Test
    void advisesNoMoreLoadOnAServerThatFellBehind() {
        var points = List.of(
                OperatingPoint.of(2, 200, TTFT, 50),
                OperatingPoint.of(4, 400, TTFT, 60),
                OperatingPoint.of(8, 690, TTFT, 900).with(Caveat.FELL_BEHIND));
        Curve curve = new Curve("demo", Axis.RATE, Origin.MEASURED, Origin.MEASURED, null, points);

        assertThat(unwrapped(Findings.of(curve, TTFT, List.of())))
                .contains("already fell behind at 8 requests/s", "between 4 and 8")
                .doesNotContain("Extend");
        assertThat(unwrapped(Findings.of(curve.withPoints(points.subList(2, 3)), TTFT, List.of())))
                .contains("Next Extend the sweep down to 4 requests/s, as the server fell behind");
    }

    @Test
    void saysHowFarOffAnSloWasThatNoLoadMet() {
        assertThat(unwrapped(sweep("demo", Axis.RATE, 32, "ttft=20ms", "tpot=1s")))
                .contains("no load met every SLO; the closest was 1 requests/s, with p50 TTFT 51 ms against 20 ms.");
    }

    @Test
    void aServerSettingLeadsWithSaturationTpotAndPreemptions() {
        assertThat(unwrapped(sweep("demo", new Axis("max_num_seqs"), 32)))
                .startsWith("demo (simulated) Saturation knee max_num_seqs 7.")
                .containsSubsequence("11 ms at 1, 18 ms at 8, 42 ms at 32", "8 at max_num_seqs 16", "Power knee");
    }

    @Test
    void manyCurvesGetALineEach() {
        String text = ConsoleSummary.render(IntStream.of(2, 4, 8, 16, 32)
                .mapToObj(top -> sweep("to-" + top, Axis.RATE, top))
                .toList());
        assertThat(text).startsWith("5 sweeps: 2 found the wall");
        assertThat(text.lines().filter(line -> line.contains("to-4")))
                .singleElement()
                .asString()
                .contains(">=3.8", ">=4");
    }

    @Test
    void aNameCannotSteerTheTerminal() {
        assertThat(ConsoleSummary.render(sweep("a\033[2J$1%s", new Axis("b\007$"), 4)))
                .startsWith("a?[2J$1%s")
                .doesNotContain("\033", "\007");
    }

    @Test
    void bothAxesOfThePlotStartAtZero() {
        assertThat(TerminalPlot.cellFor(96, 100, 51)).isEqualTo(48);
        List<String> rows = TerminalPlot.render(sweep("demo", Axis.RATE, 32))
                .lines()
                .filter(line -> line.contains("|"))
                .map(line -> line.substring(line.indexOf('|') + 1))
                .toList();
        assertThat(rows).hasSize(TerminalPlot.ROWS);
        assertThat(rows.getFirst().indexOf('x')).isEqualTo(TerminalPlot.COLUMNS - 1);
        // The overloaded points are off the chart, whose top is twice the knee's latency.
        assertThat(rows.get(TerminalPlot.ROWS / 2 - 1)).endsWith("K");
        assertThat(rows.get(TerminalPlot.ROWS / 2).indexOf('o')).isEqualTo(TerminalPlot.COLUMNS / 8);
        assertThat(rows.getLast()).isEmpty();
    }

    @Test
    void aCurveWithNoFiguresStillRenders() {
        OperatingPoint blank = new OperatingPoint(1, null, null, Map.of(), Set.of(), Set.of(), null, null);
        Curve curve = new Curve("blank", Axis.RATE, Origin.MEASURED, Origin.MEASURED, null, List.of(blank));
        assertThat(unwrapped(Findings.of(curve, Latency.DEFAULT, List.of())))
                .contains("Peak none: the data has no throughput");
    }
}
