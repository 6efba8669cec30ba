package dev.kneecap.engine.calibrate;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.knee.Estimate;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.engine.spec.SimBackend;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * What the report of a run says of itself.
 *
 * @param backend the keys of {@code --backend} that it was simulated with; null if it was measured
 */
public record Reported(
        Workload workload, Sweep sweep, @Nullable ObjectNode backend) {

    /** Where its own points put the limit under these promises, with no model. Null unless its rates bracket that. */
    public @Nullable Estimate limitUnder(List<Slo> slos) {
        return sweep.curve().axis().equals(Axis.RATE)
                ? Findings.of(sweep.curve(), Latency.DEFAULT, slos).capacityEstimate()
                : null;
    }

    /**
     * The keys that describe one of its replicas. Empty if only a fit can tell: it was measured, its steps were timed
     * kernels, it varied a setting, or a file that it names is gone.
     */
    public Optional<ObjectNode> server() {
        if (backend == null || backend.has("kernels")) {
            return Optional.empty();
        }
        ObjectNode keys = backend.deepCopy().without("replicas");
        try {
            String model = SimBackend.of(keys).model().name();
            return Optional.of(keys.has("model") || keys.has("calibration") ? keys : keys.put("model", model));
        } catch (BadInputException _) {
            return Optional.empty();
        }
    }
}
