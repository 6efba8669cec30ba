package dev.kneecap.analysis.knee;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.DoubleRange;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class ShapeTest {
    @Property(tries = 100, seed = "1")
    void aRowOfResidualsEqualsOneLookUpEach(
            @ForAll @IntRange(max = 10_000) int index, @ForAll @DoubleRange(min = -15, max = 15) double logLoad) {
        Shape shape = Shape.ALL.get(index % Shape.ALL.size());
        double[] sums = new double[50];
        double[] squares = new double[50];
        shape.addResiduals(logLoad, 0.7, 3, sums, squares);
        for (int step = 0; step < sums.length; step++) {
            double residual = 0.7 - shape.at(logLoad - step * Shape.STEP);
            assertThat(sums[step]).isCloseTo(3 * residual, within(1e-4));
            assertThat(squares[step]).isCloseTo(3 * residual * residual, within(1e-2));
        }
    }

    @Test
    void everyShapeGives95PercentAtItsSaturationPoint() {
        assertThat(Shape.ALL)
                .allSatisfy(shape -> assertThat(Math.exp(shape.at(0))).isCloseTo(0.95, within(1e-4)));
    }
}
