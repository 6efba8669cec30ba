package dev.kneecap.sim.calibrate;

import dev.kneecap.analysis.fit.Figure;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.catalogue.Engine;
import dev.kneecap.sim.cost.Placement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * What a fit leaves besides its terms.
 *
 * @param standIn whether the placement's model and GPU only stand in for a server that the catalogue does not have
 * @param missed the figures that the fit could not reproduce
 * @param rivals other servers that the data only just allows; their effects on a prediction add in squares, to the
 *     ends of its 90% interval
 */
public record Calibration(
        Placement placement,
        Engine engine,
        boolean standIn,
        Support support,
        List<Figure> missed,
        List<Hypothesis> rivals) {
    /** A cap that may be this many times lower than it is taken to be was not found, but only supposed. */
    private static final double UNKNOWN_CAP = 1.5;

    /** Whether this is the model, hardware and engine that were measured. */
    public boolean isOf(ServerSpec server) {
        return server.placement().equals(placement) && server.engine().equals(engine);
    }

    /** Why the data does not support this point of that server; empty if it does. */
    public List<String> doubts(ServerSpec server, Measurement point) {
        var doubts = new ArrayList<>(support.doubts(Support.of(point)));
        if (!isOf(server)) {
            doubts.addFirst("another server than the %s with %s that was measured"
                    .formatted(placement.description(), engine.name()));
        }
        if (!missed.isEmpty()) {
            doubts.add("the fit did not reproduce the measured "
                    + missed.stream().map(Figure::key).collect(Collectors.joining(" and "))
                    + " ('kneecap calibrate' shows by how much; a server whose speed drifts is one cause)");
        }
        return doubts;
    }

    /**
     * Whether nothing can be said of this point of that server. A batch cap that the measurements never met may lie just
     * above them, and a stand-in has no hardware to extrapolate by.
     */
    public boolean isBlindAt(ServerSpec server, Measurement point) {
        Support met = Support.of(point);
        int cap = Limit.MAX_NUM_SEQS.of(server);
        boolean capUnknown =
                rivals.stream().anyMatch(rival -> UNKNOWN_CAP * rival.valueOf(Limit.MAX_NUM_SEQS, server) < cap);
        return capUnknown ? met.mostBatch() > support.mostBatch() : standIn && support.isExceededBy(met);
    }

    /** Once a limit is stated, it is no longer in doubt. */
    public Calibration knowing(Predicate<Limit> isStated) {
        List<Hypothesis> open = rivals.stream()
                .filter(rival -> rival.limits().keySet().stream().noneMatch(isStated))
                .toList();
        return new Calibration(placement, engine, standIn, support, missed, open);
    }
}
