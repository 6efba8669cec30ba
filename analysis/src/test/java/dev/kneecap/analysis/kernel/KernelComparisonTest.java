package dev.kneecap.analysis.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KernelComparisonTest {
    private static KernelTiming row(String kernel, int batch, List<List<Double>> ms) {
        var work = new KernelCase(kernel, "cpu", Map.of("width", 8), "f32", batch, 0, 1);
        return new KernelTiming(work, KernelTiming.OURS, "vector-256", ms, List.of(), 0, 2e7, 1e8, 0);
    }

    private static List<List<Double>> forks(double... ms) {
        return Arrays.stream(ms).mapToObj(each -> List.of(each, each)).toList();
    }

    private static KernelResults run(double bandwidthMs, KernelTiming... rows) {
        var ceilings = Stream.of(row(KernelCase.BANDWIDTH, 1, forks(bandwidthMs)), row(KernelCase.FMA, 1, forks(1)));
        return new KernelResults("", Stream.concat(ceilings, Stream.of(rows)).toList());
    }

    private static KernelComparison compare(List<List<Double>> before, List<List<Double>> after) {
        return KernelComparison.of(run(1, row("rope", 1, before)), run(1, row("rope", 1, after)));
    }

    @Test
    void aRowsErrorCoversWhatDiffersBetweenForks() {
        // Student's t is 9.92 with two degrees of freedom, and these forks' mean has an error of 0.1 / sqrt(3).
        assertThat(row("rope", 1, forks(9.9, 10, 10.1)).errorMs()).isCloseTo(0.573, within(0.002));
    }

    @Test
    void theGatePassesOnlyWhatIsShownToBeWithinIt() {
        var before = forks(10, 10.05, 9.95);
        assertThat(compare(before, forks(10.1, 10.15, 10.05)).failures(0.05)).isEmpty();
        assertThat(compare(before, forks(12, 12.05, 11.95)).failures(0.05))
                .singleElement()
                .asString()
                .contains("slower");
        assertThat(compare(before, forks(8, 10, 12)).failures(0.05))
                .singleElement()
                .asString()
                .contains("too noisy");
        assertThat(compare(List.of(List.of(1.0)), List.of(List.of(1.0))).failures(0.05))
                .hasSize(1);
        assertThat(compare(before, forks(8, 8.05, 7.95)).changes().getFirst().verdict())
                .isEqualTo(KernelChange.Verdict.FASTER);
    }

    @Test
    void noiseBetweenForksIsRarelyCalledAChange() {
        Random random = new Random(1);
        Supplier<List<List<Double>>> run = () -> forks(DoubleStream.generate(() -> Math.exp(random.nextGaussian() / 10))
                .limit(3)
                .toArray());
        long alarms = Stream.generate(
                        () -> compare(run.get(), run.get()).changes().getFirst().verdict())
                .limit(1000)
                .filter(verdict -> verdict != KernelChange.Verdict.WITHIN_NOISE)
                .count();
        assertThat(alarms).isLessThan(20);
    }

    private static KernelTiming beside(List<List<Double>> ms, List<List<Double>> partnerMs) {
        return new KernelTiming(row("rope", 1, ms).work(), KernelTiming.OURS, "", ms, partnerMs, 0, 2e7, 1e8, 0);
    }

    @Test
    void buildsThatTookTurnsShowASmallChangeOnAMoodyMachine() {
        var before = forks(10, 14, 8, 12);
        var after = forks(10.3, 14.45, 8.23, 12.35);
        var paired = KernelComparison.of(run(1, beside(before, after)), run(1, beside(after, before)));

        assertThat(paired.paired()).isTrue();
        assertThat(paired.changes().getFirst().least()).isBetween(0.02, 0.03);
        assertThat(paired.changes().getFirst().most()).isBetween(0.03, 0.04);

        var ofOtherRuns = KernelComparison.of(run(1, beside(before, before)), run(1, beside(after, after)));
        assertThat(ofOtherRuns.paired()).isFalse();
        assertThat(ofOtherRuns.changes().getFirst().verdict()).isEqualTo(KernelChange.Verdict.WITHIN_NOISE);
    }

    @Test
    void aSlowerMachineIsNotASlowerKernel() {
        var comparison =
                KernelComparison.of(run(1, row("rope", 1, forks(10, 10))), run(1.3, row("rope", 1, forks(12, 12))));
        assertThat(comparison.machineChange()).isCloseTo(0.3, within(1e-9));
        assertThat(comparison.changes().getFirst().verdict()).isEqualTo(KernelChange.Verdict.WITHIN_NOISE);
    }

    @Test
    void aDroppedKernelMissesTheGateAndUnrelatedRunsAreRefused() {
        KernelTiming one = row("rope", 1, forks(1, 1));
        KernelTiming two = row("rope", 2, forks(1, 1));
        assertThat(KernelComparison.of(run(1, one, two), run(1, one)).failures(0.05))
                .containsExactly("rope f32, batch 2 was not timed again");
        assertThatThrownBy(() -> KernelComparison.of(run(1, one), run(1, two)))
                .hasMessageContaining("no kernel in common");
    }

    @Test
    void theShareOfTheRooflineIsThatOfTheNearerCeiling() {
        KernelTiming kernel = row("rope", 1, forks(4));
        assertThat(run(0.5, kernel).shareOfRoofline(kernel)).isCloseTo(0.25, within(1e-12));
        assertThat(run(2, kernel).shareOfRoofline(kernel)).isCloseTo(0.5, within(1e-12));
    }
}
