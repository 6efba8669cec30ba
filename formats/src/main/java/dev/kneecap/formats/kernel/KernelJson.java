package dev.kneecap.formats.kernel;

import static dev.kneecap.formats.out.JsonValues.array;
import static dev.kneecap.formats.out.JsonValues.number;

import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.analysis.kernel.KernelChange;
import dev.kneecap.analysis.kernel.KernelComparison;
import dev.kneecap.analysis.kernel.KernelResults;
import dev.kneecap.analysis.kernel.KernelTiming;
import dev.kneecap.formats.findings.FindingsJson;
import dev.kneecap.formats.out.JsonValues;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** What {@code kernels --json} and {@code compare --json} print. */
public final class KernelJson {
    private KernelJson() {}

    public static ObjectNode results(KernelResults results, List<Findings> knees) {
        ObjectNode document = JsonValues.object().put("source", "measured").put("platform", results.platform());
        document.set("rows", array(results.rows(), row -> row(row, results)));
        return document.set("curves", FindingsJson.document(knees).path("curves"));
    }

    private static ObjectNode row(KernelTiming row, KernelResults results) {
        return work(row.work())
                .put("implementation", row.implementation())
                .put("code_path", row.codePath())
                .put("time_ms", row.timeMs())
                .set("error_ms", number(row.errorMs()))
                .put("gb_per_s", row.gbPerS())
                .put("gflop_per_s", row.gflopPerS())
                .set("share_of_roofline", number(results.shareOfRoofline(row)))
                .set("kneecap_speedup", number(results.speedup(row)))
                .set("allocated_bytes_per_op", number(row.allocatedBytes()));
    }

    /** {@code limit} is the gate's, if there is one. */
    public static ObjectNode comparison(KernelComparison comparison, @Nullable Double limit) {
        ObjectNode document = JsonValues.object()
                .set("changes", array(comparison.changes(), KernelJson::change))
                .set("dropped", array(comparison.dropped(), KernelJson::work))
                .set("added", array(comparison.added(), KernelJson::work))
                .set("machine_change", number(comparison.machineChange()))
                .put("paired", comparison.paired());
        if (limit != null) {
            List<String> failures = comparison.failures(limit);
            ObjectNode gate = document.putObject("gate").put("limit", limit).put("passed", failures.isEmpty());
            failures.forEach(gate.putArray("failures")::add);
        }
        return document;
    }

    private static ObjectNode change(KernelChange change) {
        return work(change.after().work())
                .put("before_ms", change.before().timeMs())
                .put("after_ms", change.after().timeMs())
                .put("change", change.change())
                .set("interval", array(List.of(change.least(), change.most()), JsonValues::number))
                .put("verdict", change.verdict().key());
    }

    private static ObjectNode work(KernelCase work) {
        ObjectNode node = JsonValues.object().put("kernel", work.kernel()).put("device", work.device());
        work.shape().forEach(node.putObject("shape")::put);
        return node.put("format", work.format())
                .put("batch", work.batch())
                .put("context", work.context())
                .put("threads", work.threads());
    }
}
