package dev.kneecap.engine.analyze;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Capacity;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.curve.Wall;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.findings.JudgedPoint;
import dev.kneecap.analysis.knee.KneeStatus;
import dev.kneecap.analysis.knee.SaturationKnee;
import dev.kneecap.formats.findings.FindingsJson;
import dev.kneecap.reports.console.ConsoleSummary;
import dev.kneecap.reports.words.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The finders on real servers' sweeps. */
class FieldSweepsTest {
    private static Path data;
    private static Map<String, Curve> sweeps;

    @BeforeAll
    static void read() {
        String folder = System.getProperty("kneecap.fieldData", "");
        assumeTrue(!folder.isBlank(), "no field data");
        data = Path.of(folder);
        sweeps = CurveSource.of(data.resolve("sweeps.csv")).read().stream()
                .collect(Collectors.toMap(Curve::name, curve -> curve));
    }

    private static Findings findings(String sweep, String latency, String... slos) {
        return Findings.of(
                sweeps.get(sweep),
                Latency.parse(latency),
                Stream.of(slos).map(Slo::parse).toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"ttft", "tpot", "e2e"})
    void everySweepIsReported(String latency) {
        List<Findings> all = sweeps.keySet().stream()
                .map(name -> findings(name, latency, "ttft=1s"))
                .toList();
        assertThat(FindingsJson.curves(all)).hasSize(139);
        assertThat(all).allSatisfy(each -> {
            assertThat(each.peak().value()).isNotNull();
            assertThat(ConsoleSummary.render(each)).contains("Saturation knee").doesNotContain("null", "NaN");
        });
    }

    @Test
    void givesTheVerdictsAndPricesThatNanoservePublished() throws IOException {
        List<String> rows = Files.readAllLines(data.resolve("results/nanoserve/nanoserve-day-45-curve.csv"));
        assertThat(rows).hasSize(17);
        for (String row : rows.subList(1, rows.size())) {
            String[] cells = row.split(",", -1);
            JudgedPoint ours =
                    findings(cells[0].startsWith("rate") ? "nanoserve-rate" : "nanoserve-slots", cells[1])
                            .points()
                            .stream()
                            .filter(judged -> judged.point().load() == Double.parseDouble(cells[3]))
                            .findFirst()
                            .orElseThrow();
            assertThat(ours.power()).as(row).isCloseTo(Double.parseDouble(cells[7]), within(1e-4));
            assertThat(ours.verdict()).as(row).isEqualTo(cells[8]);
            assertThat(
                            ours.dominatedBy() == null
                                    ? ""
                                    : Words.number(ours.dominatedBy().load()))
                    .as(row)
                    .isEqualTo(cells[9].replaceFirst(" .*", ""));
            switch (cells[12]) {
                case "" -> assertThat(ours.step()).as(row).isNull();
                case "free" -> assertThat(ours.step().isFree()).as(row).isTrue();
                case "inf" -> assertThat(ours.step().price()).as(row).isInfinite();
                default ->
                    assertThat(ours.step().price()).as(row).isCloseTo(Double.parseDouble(cells[12]), within(1e-4));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"nanoserve-rate, 0.1, 1.78, 0.70", "nanoserve-slots, 8, 3.62, 0.90"})
    void givesTheCapacitiesThatNanoservePublished(String sweep, double load, double throughput, double shareOfPeak) {
        Findings findings = findings(sweep, "ttft", "ttft=5s");
        Capacity capacity = findings.capacity().value();
        assertThat(capacity.load()).isEqualTo(load);
        assertThat(capacity.throughput()).isEqualTo(throughput);
        assertThat(findings.shareOfPeak(capacity)).isCloseTo(shareOfPeak, within(0.005));
        assertThat(findings.power().bracketed()).isFalse();
        assertThat(findings(sweep, "e2e").power().bracketed()).isTrue();
    }

    @Test
    void leavingOutAnInnerPointRarelyMovesTheSaturationKneeOutOfItsInterval() {
        var held = new ArrayList<Boolean>();
        for (Curve whole : sweeps.values()) {
            SaturationKnee knee = SaturationKnee.find(whole, Wall.of(whole));
            for (int left = 1;
                    knee.status() == KneeStatus.OK && left < whole.throttled().size() - 1;
                    left++) {
                var kept = new ArrayList<>(whole.points());
                kept.remove(whole.throttled().get(left));
                var cut = new Curve(whole.name(), whole.axis(), whole.origin(), whole.throughputOrigin(), null, kept);
                SaturationKnee moved = SaturationKnee.find(cut, Wall.of(cut));
                if (moved.status() == KneeStatus.OK) {
                    held.add(knee.interval().holds(moved.knee()));
                }
            }
        }
        System.out.println("Held by the interval: " + Collections.frequency(held, true) + " of " + held.size());
        assertThat(held).hasSizeGreaterThan(100);
        assertThat(Collections.frequency(held, true)).isGreaterThan((int) (0.9 * held.size()));
    }

    @Test
    void realPlateausAreWalls() {
        assertThat(sweeps.values())
                .filteredOn(curve -> curve.name().matches("(nanoserve|kubecon|memgap|dstack-vllm-long).*"))
                .hasSize(18)
                .filteredOn(curve -> !Wall.of(curve).found())
                .map(Curve::name)
                .isEmpty();
    }

    @Test
    void noSweepCutOffAt60PercentOfItsPeakFindsTheWall() {
        for (Curve whole : sweeps.values()) {
            double limit = 0.6 * whole.peak().orElseThrow().throughput();
            List<OperatingPoint> kept = new ArrayList<>();
            for (OperatingPoint point : whole.points()) {
                // Every shorter cut is tried too, and the one that keeps the first point over the limit.
                boolean over = point.throughput() != null && point.throughput() > limit;
                kept.add(point);
                Curve cut = new Curve(whole.name(), whole.axis(), whole.origin(), whole.throughputOrigin(), null, kept);
                assertThat(Wall.of(cut).found())
                        .as("%s up to %s", whole.name(), point.load())
                        .isFalse();
                if (over) {
                    break;
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"ttft=100ms", "ttft=1s", "ttft=1000s", "tpot=1s"})
    void noCapacityExceedsARateThatWasServed(String slo) {
        List<Findings> rates = sweeps.values().stream()
                .filter(curve -> curve.axis().equals(Axis.RATE))
                .map(curve -> findings(curve.name(), "ttft", slo))
                .filter(each -> each.capacity().value() != null)
                .toList();
        assertThat(rates)
                .isNotEmpty()
                .allSatisfy(each -> assertThat(each.curve().points())
                        .anyMatch(point -> point.requestsPerSecond()
                                >= each.capacity().value().load()));
    }
}
