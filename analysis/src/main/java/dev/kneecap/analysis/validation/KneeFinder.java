package dev.kneecap.analysis.validation;

import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.knee.Estimate;
import java.util.Optional;
import java.util.OptionalDouble;

/** A way to read a knee off a measured sweep. Implement {@link #find} to have it scored. Many threads call it at once. */
@FunctionalInterface
public interface KneeFinder {
    /** Empty if the curve has no knee. Its latency is {@link KnownServer#LATENCY}. */
    Optional<Estimate> find(Curve curve);

    /** The quantity that the finder is after, for its own scores; a {@link Contest} does not ask. By default, its own answer on a dense sweep with no noise, and nothing on a curve that is still rising. */
    default OptionalDouble truth(KnownServer server) {
        return server.family() == Family.NO_KNEE
                ? OptionalDouble.empty()
                : find(server.denseSweep(server.topLoad())).stream()
                        .mapToDouble(Estimate::load)
                        .findFirst();
    }
}
