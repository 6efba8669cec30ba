package dev.kneecap.formats.findings;

import dev.kneecap.analysis.validation.Score;
import dev.kneecap.formats.out.JsonValues;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** The result of {@code validate}. Its keys are a public contract, described in docs/methods.md. */
public final class ScoreJson {
    private ScoreJson() {}

    public static ObjectNode document(List<Score> scores, int trials, long seed) {
        ObjectNode document = JsonValues.object();
        document.putObject("metadata")
                .put("kneecap_format", FindingsJson.FORMAT)
                .put("trials", trials)
                .put("seed", seed);
        return document.set("scores", JsonValues.array(scores, ScoreJson::of));
    }

    static ObjectNode of(Score score) {
        return JsonValues.object()
                .put("experiment", score.experiment().key())
                .put("method", score.method())
                .put("group", score.group())
                .put("trials", score.trials())
                .put("tolerance", score.experiment().tolerance())
                .set("within_tolerance", JsonValues.number(score.right()))
                .set("bias", JsonValues.number(score.bias()))
                .set("median_error", JsonValues.number(score.medianError()))
                .set("p90_error", JsonValues.number(score.p90Error()))
                .set("misses", JsonValues.number(score.misses()))
                .set("false_knees", JsonValues.number(score.falseKnees()))
                .set("coverage", JsonValues.number(score.coverage()))
                .set("points", JsonValues.number(score.points()))
                .set("server_seconds", JsonValues.number(score.serverSeconds()));
    }
}
