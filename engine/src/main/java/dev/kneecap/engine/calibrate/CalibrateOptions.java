package dev.kneecap.engine.calibrate;

import dev.kneecap.engine.analyze.CurveSource;
import dev.kneecap.engine.options.RunOptions;
import java.nio.file.Path;
import java.util.List;

/**
 * What to fit, and how it was measured. The texts are written as on the command line; where the file is the report of
 * a run, those that are left out come from it.
 *
 * @param measuredWith {@code --data}, {@code --profile}, {@code --constraint} and the like
 * @param fitLoads the points to fit; empty for all
 * @param predictLoads other values of the knob to predict
 */
public record CalibrateOptions(
        CurveSource source,
        String backend,
        RunOptions measuredWith,
        List<Double> fitLoads,
        List<Double> predictLoads,
        boolean leavesOut) {

    /** All of a report, with no point left out to check the fit. */
    public static CalibrateOptions of(Path report, String backend) {
        return new CalibrateOptions(CurveSource.of(report), backend, new RunOptions(), List.of(), List.of(), false);
    }
}
