package dev.kneecap.analysis.search;

import dev.kneecap.analysis.load.Load;
import java.util.List;
import java.util.Optional;

/** A way to choose the points of a run. */
public interface Search {
    /** Measures points until it has its answer or the prober gives no more. */
    Optional<Conclusion> run(Prober prober);

    /** The most points that it can measure. */
    int maxPoints();

    /** The loads of its first points, as far as they are known before any has been measured. */
    List<Load> knownLoads();
}
