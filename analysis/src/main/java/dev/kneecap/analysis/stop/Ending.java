package dev.kneecap.analysis.stop;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Why a point ended. Both lists are empty if it ran out of requests, or was interrupted.
 *
 * @param endedSending the constraints that stopped new requests
 * @param endedPoint those that then ended the point
 * @param saturation the over-saturation detector's last verdict, if it ran
 */
public record Ending(
        List<Constraint> endedSending,
        List<Constraint> endedPoint,
        boolean interrupted,
        OverSaturationDetector.@Nullable State saturation) {

    /** No rule had a part in it. */
    public static final Ending NATURAL = new Ending(List.of(), List.of(), false, null);

    public boolean wasCausedBy(Class<? extends Rule> kind) {
        return causes().anyMatch(cause -> kind.isInstance(cause.rule()));
    }

    public Stream<Constraint> causes() {
        return Stream.concat(endedSending.stream(), endedPoint.stream()).distinct();
    }
}
