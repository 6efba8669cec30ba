package dev.kneecap.analysis.curve;

import dev.kneecap.analysis.BadInputException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A promise that a latency stays at or under a limit. */
public record Slo(Latency latency, double limitMs) {
    private static final Pattern FORM =
            Pattern.compile("\\s*(\\w+)\\s*<?=\\s*(\\d*\\.?\\d+)\\s*(ms|s)\\s*", Pattern.CASE_INSENSITIVE);

    public Slo {
        BadInputException.require(limitMs > 0, "an SLO's limit must be above zero");
    }

    /** Reads {@code ttft=5s} or {@code tpot_p95=50ms}. The unit is required: a guess would be out by 1000. */
    public static Slo parse(String text) {
        Matcher parts = FORM.matcher(text);
        BadInputException.require(
                parts.matches(), "'" + text + "' is not an SLO; write it with a unit, as in ttft=5s or tpot_p95=50ms");
        double msPerUnit = parts.group(3).equalsIgnoreCase("s") ? 1000 : 1;
        return new Slo(Latency.parse(parts.group(1)), Double.parseDouble(parts.group(2)) * msPerUnit);
    }
}
