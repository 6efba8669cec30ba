package dev.kneecap.reports.words;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Position;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.findings.JudgedPoint;
import dev.kneecap.analysis.fit.Agreement;
import dev.kneecap.analysis.fit.Figure;
import dev.kneecap.analysis.knee.KneeStatus;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The wording that every report shares. */
public final class Words {
    private static final MathContext THREE_DIGITS = new MathContext(3);

    /** Control characters, and those that reverse the direction of text. */
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

    private Words() {}

    /** Three significant digits, or all the whole ones. */
    public static String number(double value) {
        if (!Double.isFinite(value)) {
            return Double.isNaN(value) ? "-" : "inf";
        }
        if (value != 0 && Math.abs(value) < 0.001) {
            return String.format(Locale.ROOT, "%.2e", value);
        }
        BigDecimal exact = BigDecimal.valueOf(value);
        BigDecimal rounded =
                Math.abs(value) >= 1000 ? exact.setScale(0, RoundingMode.HALF_UP) : exact.round(THREE_DIGITS);
        return rounded.stripTrailingZeros().toPlainString();
    }

    public static String duration(double ms) {
        if (Double.isInfinite(ms)) {
            return number(ms);
        }
        return ms < 1000 ? number(ms) + " ms" : number(ms / 1000) + " s";
    }

    public static String throughput(double tokensPerSecond) {
        return number(tokensPerSecond) + " tokens/s";
    }

    /** Such as {@code 12 requests/s} or {@code max_num_seqs 32}. */
    public static String load(Axis axis, double load) {
        if (Double.isInfinite(load)) {
            return "unthrottled load";
        }
        if (axis.equals(Axis.RATE)) {
            return number(load) + " requests/s";
        }
        return (axis.equals(Axis.BURST) ? "a burst of" : printable(axis.name())) + " " + number(load);
    }

    /** The sign that goes before a figure which is only a bound. */
    public static String bound(KneeStatus status) {
        return switch (status) {
            case AT_LEAST -> ">=";
            case AT_MOST -> "<=";
            default -> "";
        };
    }

    /** Such as {@code p50 TTFT}. */
    public static String latency(Latency latency) {
        String metric = switch (latency.metric()) {
            case TTFT, TPOT -> latency.metric().name();
            case E2E -> "end-to-end latency";
            case STALL -> "stall";
        };
        return latency.statistic() == Latency.Statistic.TYPICAL
                ? metric
                : latency.statistic().key() + " " + metric;
    }

    /** With its unit, such as {@code mean TTFT (ms)}. */
    public static String figure(Agreement agreement, Figure figure) {
        Latency latency = agreement.latencies().get(figure);
        return latency == null ? "tokens/s" : latency(latency) + " (ms)";
    }

    public static String slo(Slo slo) {
        return latency(slo.latency()) + " <= " + duration(slo.limitMs());
    }

    /** Where a curve's figures came from, such as {@code measured, throughput derived}. */
    public static String origin(Curve curve) {
        String origin = curve.origin().key();
        return curve.throughputOrigin() == curve.origin()
                ? origin
                : origin + ", throughput " + curve.throughputOrigin().key();
    }

    /** Such as {@code frontier, power knee}. */
    public static String verdict(JudgedPoint row) {
        Position dominator = row.dominatedBy();
        Stream<String> verdicts = row.verdicts().stream().map(verdict -> switch (verdict) {
            case DOMINATED ->
                "dominated by " + number(Objects.requireNonNull(dominator).load());
            case KNEE -> "power knee";
            default -> verdict.key();
        });
        return verdicts.collect(Collectors.joining(", "));
    }

    /** Text from a user's file, made unable to steer a terminal. */
    public static String printable(String text) {
        return UNPRINTABLE.matcher(text).replaceAll("?");
    }
}
