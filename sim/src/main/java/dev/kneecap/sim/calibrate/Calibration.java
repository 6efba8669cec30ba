package dev.kneecap.sim.calibrate;

import dev.kneecap.analysis.fit.Figure;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.catalogue.Engine;
import dev.kneecap.sim.cost.Placement;
import java.util.ArrayList;
import java.util.List;

/** A fitted server, the conditions that it was fitted under, and the figures that the fit could not reproduce. */
public record Calibration(Placement placement, Engine engine, Support support, List<Figure> missed) {
    /** Why the data does not support this point of that server; empty if it does. */
    public List<String> doubts(ServerSpec server, Measurement point) {
        var doubts = new ArrayList<>(support.doubts(Support.of(point)));
        if (!server.placement().equals(placement) || !server.engine().equals(engine)) {
            doubts.addFirst("another server than the %s with %s that was measured"
                    .formatted(placement.description(), engine.name()));
        }
        missed.forEach(figure -> doubts.add("the fit did not reproduce the measured " + figure.key()));
        return doubts;
    }
}
