package dev.kneecap.analysis.search;

import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;
import java.util.List;

/** Measures a search's points again, so that the spread between runs shows how far each can be trusted. */
public final class Repetition {
    /** Far more than a search adds to a seed for its own points, so that no two passes share one. */
    private static final long SEEDS_APART = 1_000_003;

    private Repetition() {}

    /** Each pass goes through all the points, so that a server's drift shows as noise and not as shape. */
    public static void run(Prober prober) {
        List<PointPlan> plans = prober.measurements().stream()
                .filter(Measurement::isUsable)
                .map(Measurement::plan)
                .toList();
        for (int pass = 1; pass < prober.passes(); pass++) {
            long offset = pass * SEEDS_APART;
            for (PointPlan first : plans) {
                // Such a constraint ends the climb, which has been done.
                prober.overrule(Halt.Cause.CONSTRAINT);
                var _ = prober.measure(
                        first.load(),
                        next -> new PointPlan(
                                next.index(),
                                first.load(),
                                first.constraints(),
                                first.timing(),
                                first.seed() + offset,
                                first.sampleSize(),
                                first.objectives(),
                                first.setting()));
            }
        }
    }
}
