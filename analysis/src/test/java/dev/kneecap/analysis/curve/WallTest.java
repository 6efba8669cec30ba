package dev.kneecap.analysis.curve;

import static dev.kneecap.analysis.curve.TestCurves.doubling;
import static dev.kneecap.analysis.curve.TestCurves.point;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.DoubleFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WallTest {
    private static final int TRIALS = 2000;

    @Test
    void aPlateauAndABackwardBendAreWalls() {
        assertThat(Wall.of(doubling(10, 20, 40, 40)).plateau()).isEqualTo(40);
        assertThat(Wall.of(doubling(10, 20, 35, 45, 40)).plateau()).isEqualTo(45);
        assertThat(Wall.of(doubling(10, 20, 40, 25, 10)).plateau()).isEqualTo(40);
    }

    @Test
    void aDominatedPointAloneIsNoWall() {
        assertThat(Wall.of(doubling(10, 20, 18, 40, 80)).found()).isFalse();
        assertThat(Wall.of(doubling(10, 20, 40, 33)).reason()).contains("last load alone");
    }

    @Test
    void aLoneFallCountsIfTheServerFellBehind() {
        Curve curve = TestCurves.of(
                Axis.RATE, point(1, 10, 1), point(2, 20, 1), point(4, 40, 2), point(8, 30, 90, Caveat.FELL_BEHIND));
        assertThat(Wall.of(curve).plateau()).isEqualTo(40);
    }

    @Test
    void aSpikeOnThePlateauNeitherHidesNorRaisesIt() {
        assertThat(Wall.of(doubling(10, 20, 40, 40, 30, 40)).plateau()).isEqualTo(40);
        assertThat(Wall.of(doubling(10, 20, 40, 40, 54, 40)).plateau()).isEqualTo(40);
    }

    @Test
    void aShelfThatRisesAgainIsNoWall() {
        assertThat(Wall.of(doubling(40, 40, 40, 40, 40, 40, 40, 50)).found()).isFalse();
    }

    @Test
    void aFlatStepTooNarrowToShowARiseIsNoWall() {
        Curve curve = TestCurves.of(Axis.CONCURRENCY, point(100, 500, 1), point(101, 500, 2));
        assertThat(Wall.of(curve).reason()).contains("too close together");
    }

    @Test
    void knownErrorsDecideHowWideTheStretchMustBe() {
        DoubleFunction<Wall> withError = error -> Wall.of(TestCurves.of(
                Axis.CONCURRENCY,
                DoubleStream.of(100, 125)
                        .mapToObj(load ->
                                new OperatingPoint(load, 500.0, null, Map.of(), Set.of(), Set.of(), error, null))
                        .toList()));
        assertThat(withError.apply(2).found()).isTrue();
        assertThat(withError.apply(50).found()).isFalse();
    }

    @Test
    void aMuchHigherUnthrottledPointVetoesThePlateau() {
        Curve flat = doubling(10, 20, 40, 40);
        assertThat(Wall.of(TestCurves.with(flat, point(Double.POSITIVE_INFINITY, 60, 1)))
                        .found())
                .isFalse();
        assertThat(Wall.of(TestCurves.with(flat, point(Double.POSITIVE_INFINITY, 42, 1)))
                        .plateau())
                .isEqualTo(40);
    }

    @ParameterizedTest
    @EnumSource(names = {"CLIENT_LIMITED", "RATE_LIMITED"})
    void anotherLimitDoesNotShowTheServersWall(Caveat limit) {
        assertThat(Wall.of(TestCurves.with(doubling(10, 20, 40), point(8, 40, 1, limit)))
                        .found())
                .isFalse();
    }

    @Property(seed = "2", tries = 200)
    void unitsDoNotMatter(@ForAll long seed) {
        Curve curve = noisy(Axis.CONCURRENCY, x -> x / (x + 0.05), new Random(seed));
        Curve rescaled = TestCurves.of(
                Axis.CONCURRENCY,
                curve.points().stream()
                        .map(each -> point(64 * each.load(), each.throughput() / 1024, 1))
                        .toList());
        assertThat(Wall.of(rescaled).found()).isEqualTo(Wall.of(curve).found());
    }

    @Test
    void noiseRarelyMakesAWallOfARisingCurve() {
        assertThat(shareFound(Axis.RATE, x -> x)).isLessThan(0.002);
        assertThat(shareFound(Axis.CONCURRENCY, x -> x)).isZero();
        // These end at 60% of their plateaus.
        assertThat(shareFound(Axis.CONCURRENCY, x -> x / (x + 2.0 / 3))).isLessThan(0.002);
        assertThat(shareFound(Axis.CONCURRENCY, x -> 1 - Math.pow(0.4, x))).isLessThan(0.002);
    }

    @Test
    void noiseRarelyHidesAPlateau() {
        assertThat(shareFound(Axis.RATE, x -> Math.min(x, 0.25))).isGreaterThan(0.95);
        assertThat(shareFound(Axis.CONCURRENCY, x -> Math.min(x, 0.25))).isGreaterThan(0.95);
    }

    private static double shareFound(Axis axis, DoubleUnaryOperator shape) {
        Random random = new Random(3);
        return IntStream.range(0, TRIALS)
                .mapToDouble(_ -> Wall.of(noisy(axis, shape, random)).found() ? 1 : 0)
                .average()
                .orElseThrow();
    }

    /** 3% noise at 5 to 100 loads that end at 1, in even steps or in even ratios. */
    private static Curve noisy(Axis axis, DoubleUnaryOperator shape, Random random) {
        int count = (int) (5 * Math.pow(20, random.nextDouble()));
        boolean geometric = random.nextBoolean();
        return TestCurves.of(
                axis,
                IntStream.rangeClosed(1, count)
                        .mapToDouble(i -> geometric ? Math.pow(32, (double) i / count - 1) : (double) i / count)
                        .mapToObj(x -> point(x, shape.applyAsDouble(x) * random.nextGaussian(1, 0.03), 1))
                        .toList());
    }
}
