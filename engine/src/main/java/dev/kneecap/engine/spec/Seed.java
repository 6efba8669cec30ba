package dev.kneecap.engine.spec;

import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.engine.options.Fields;
import dev.kneecap.engine.options.Range;
import java.util.Optional;

/**
 * What chooses a run's lengths and text.
 *
 * @param given whether the user chose the value
 * @param pinned whether every point, of every run, must send exactly the same prompts
 */
public record Seed(long value, boolean given, boolean pinned) {
    /** The largest that a JSON number holds exactly. */
    private static final long MAX = (1L << 53) - 1;

    static Seed read(Fields fields) {
        fields.only("kind", "static");
        Optional<Long> value = fields.number("value", Range.whole(-MAX, MAX)).map(Double::longValue);
        return new Seed(value.orElse(PointPlan.DEFAULT_SEED), value.isPresent(), !fields.flag("increment", true));
    }
}
