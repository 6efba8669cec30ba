package dev.kneecap.engine.calibrate;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Slo;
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
        Workload workload, List<Slo> slos, @Nullable ObjectNode backend) {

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
