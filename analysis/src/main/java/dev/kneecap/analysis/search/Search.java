package dev.kneecap.analysis.search;

import dev.kneecap.analysis.point.PointPlan;
import java.util.List;
import java.util.Optional;

/** A way to choose the points of a run. */
public interface Search {
    /** Measures points until it has its answer or the prober gives no more. */
    Optional<Conclusion> run(Prober prober);

    /** As many points as it can measure, each as large as it can be. A rate that is not yet known is unthrottled. */
    List<PointPlan> worstCase(PointTemplate template);
}
