package dev.kneecap.analysis.knee;

import dev.kneecap.analysis.curve.Reading;
import java.util.List;
import java.util.OptionalDouble;
import org.apache.commons.math3.util.MathArrays;

/**
 * The textbook baseline (Satopaa et al., 2011), without its smoothing: with both axes scaled from 0 to 1, the first
 * local maximum of the height above the diagonal from which that height then falls by more than a mean step in load.
 */
public final class Kneedle {
    private Kneedle() {}

    /** Takes the readings in order of load. */
    public static OptionalDouble find(List<Reading> readings) {
        if (readings.size() < 3) {
            return OptionalDouble.empty();
        }
        double[] x = SegmentedKnee.scaled(
                readings.stream().mapToDouble(Reading::load).toArray());
        double[] heights = MathArrays.ebeSubtract(
                SegmentedKnee.scaled(
                        readings.stream().mapToDouble(Reading::throughput).toArray()),
                x);
        int candidate = -1;
        for (int i = 1; i < heights.length; i++) {
            if (i + 1 < heights.length && heights[i] > heights[i - 1] && heights[i] >= heights[i + 1]) {
                candidate = i;
            } else if (candidate >= 0 && heights[i] < heights[candidate] - 1.0 / (heights.length - 1)) {
                return OptionalDouble.of(readings.get(candidate).load());
            }
        }
        return OptionalDouble.empty();
    }
}
