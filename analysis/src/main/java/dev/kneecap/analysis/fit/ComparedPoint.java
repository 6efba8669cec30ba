package dev.kneecap.analysis.fit;

import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;

/**
 * One point, as measured and as predicted. A figure is absent where it is not known.
 *
 * @param fitted the measured figures that the fit saw
 * @param leftOut what a fit to the other points predicts
 * @param outside why the data does not support the prediction; empty if it does
 */
public record ComparedPoint(
        double load,
        Map<Figure, Double> measured,
        Set<Figure> fitted,
        Map<Figure, Double> predicted,
        Map<Figure, Double> leftOut,
        List<String> outside) {

    /** The prediction over the measurement, less one. */
    public OptionalDouble error(Figure figure) {
        return error(predicted, figure);
    }

    public OptionalDouble leftOutError(Figure figure) {
        return fitted.contains(figure) ? error(leftOut, figure) : OptionalDouble.empty();
    }

    private OptionalDouble error(Map<Figure, Double> predictions, Figure figure) {
        double error = predictions.getOrDefault(figure, Double.NaN) / measured.getOrDefault(figure, Double.NaN) - 1;
        return Double.isNaN(error) ? OptionalDouble.empty() : OptionalDouble.of(error);
    }
}
