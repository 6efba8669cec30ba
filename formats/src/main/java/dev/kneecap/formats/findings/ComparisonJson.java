package dev.kneecap.formats.findings;

import dev.kneecap.analysis.compare.Change;
import dev.kneecap.analysis.compare.Comparison;
import dev.kneecap.analysis.compare.Difference;
import dev.kneecap.analysis.knee.KneeStatus;
import dev.kneecap.formats.out.JsonValues;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** The document of {@code compare --json} for serving results. Its keys are described in docs/compare.md. */
public final class ComparisonJson {
    private ComparisonJson() {}

    /** The gate's limit is a share, or null if there is no gate. */
    public static ObjectNode of(Comparison comparison, @Nullable Double limit) {
        ObjectNode document = JsonValues.object();
        document.putObject("metadata").put("kneecap_format", FindingsJson.FORMAT);
        document.set(
                "comparisons",
                JsonValues.array(
                        comparison.pairs(),
                        pair -> JsonValues.object()
                                .put("before", pair.before().name())
                                .put("after", pair.after().name())
                                .put("axis", pair.before().curve().axis().name())
                                .set(
                                        "changes",
                                        JsonValues.array(pair.changes(), change -> change(comparison, change, limit)))
                                .set("unmatched_loads", JsonValues.array(pair.unmatched(), JsonValues::number))));
        document.set("only_before", JsonValues.array(comparison.dropped(), document::stringNode));
        document.set("only_after", JsonValues.array(comparison.added(), document::stringNode));
        return document.set(
                "gate",
                limit == null
                        ? null
                        : JsonValues.object()
                                .put("limit", limit)
                                .put("result", comparison.gate(limit).key())
                                .put("passed", comparison.gate(limit) == Change.Gate.HELD));
    }

    private static @Nullable String bound(KneeStatus status) {
        return status == KneeStatus.OK ? null : status.key();
    }

    private static ObjectNode change(Comparison comparison, Change change, @Nullable Double limit) {
        Difference difference = change.difference();
        return JsonValues.object()
                .put("figure", change.kind().key())
                .put(
                        "latency",
                        change.latency() == null ? null : change.latency().key())
                .set("load", JsonValues.number(change.load()))
                .set("before", JsonValues.number(change.before()))
                .set("after", JsonValues.number(change.after()))
                .put("before_bound", bound(change.bounds().before()))
                .put("after_bound", bound(change.bounds().after()))
                .set("change", JsonValues.number(difference.change()))
                .set(
                        "interval",
                        difference.hasInterval()
                                ? JsonValues.array(List.of(difference.low(), difference.high()), JsonValues::number)
                                : null)
                .put("verdict", comparison.verdict(change).key())
                .put(
                        "gate",
                        limit == null || !change.gated()
                                ? null
                                : comparison.gate(change, limit).key());
    }
}
