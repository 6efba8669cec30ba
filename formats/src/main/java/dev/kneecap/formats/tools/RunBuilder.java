package dev.kneecap.formats.tools;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Latency.Metric;
import dev.kneecap.analysis.curve.Latency.Statistic;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.point.Caveats;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.analysis.result.Lengths;
import dev.kneecap.analysis.result.Setup;
import dev.kneecap.analysis.result.Trial;
import dev.kneecap.analysis.stats.Percentile;
import dev.kneecap.formats.sweep.LatencyColumn;
import dev.kneecap.formats.table.Header;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Collects one run's figures, keeps out those that cannot be right, and applies Kneecap's rules to the rest. */
final class RunBuilder {
    /** A mean in flight this near the cap means that requests waited for it. */
    private static final double NEAR_THE_CAP = 0.8;
    /** Failures that fill less of a percentile's tail than this move it by less than its noise. */
    private static final double SMALL_PART_OF_TAIL = 0.1;

    /** Room for figures that were rounded apart. */
    private static final double ROUNDING = 1.02;

    private final Consumer<String> notes;
    private final Map<String, String> server = new HashMap<>();
    private final Map<String, String> workload = new HashMap<>();
    private final Map<String, String> labels = new HashMap<>();
    private final Map<Latency, Double> latenciesMs = new TreeMap<>();
    private final Map<String, Integer> errors = new LinkedHashMap<>();
    private final Set<Caveat> caveats = EnumSet.noneOf(Caveat.class);
    private final Set<String> impossible = new LinkedHashSet<>();
    private String name = "";
    private Axis axis = Axis.UNNAMED;
    private double load = 1;
    private @Nullable String arrivals;
    private @Nullable Double cap;
    private @Nullable Double throughput;
    private boolean derived;
    private @Nullable Double served;
    private @Nullable Double inputTokens;
    private @Nullable Double outputTokens;
    private long succeeded;
    private long cutOff;
    private @Nullable Long failed;

    RunBuilder(String tool, Consumer<String> notes) {
        this.notes = notes;
        server.put("tool", tool);
    }

    void name(String curve) {
        name = curve;
    }

    void server(String key, String value) {
        if (!value.isEmpty()) {
            server.put(key, value);
        }
    }

    void workload(String key, String value) {
        if (!value.isEmpty()) {
            workload.put(key, value);
        }
    }

    /** A value that may be the swept setting, but does not by itself make another curve. */
    void label(String key, String value) {
        labels.put(key, value);
    }

    void load(Axis knob, double value) {
        BadInputException.require(value > 0, "the " + knob.name() + " is " + value + ", but a load must be above zero");
        axis = knob;
        load = value;
    }

    void rate(double perSecond, @Nullable String process, @Nullable Double inFlightCap) {
        load(Axis.RATE, perSecond);
        arrivals = process;
        cap = inFlightCap;
    }

    /** A replay's file has only the rate at which its requests ended, which even an overloaded server keeps up with. */
    void replay(double perSecond, @Nullable Double inFlightCap) {
        rate(perSecond, "trace", inFlightCap);
        caveats.add(Caveat.UNVERIFIED);
    }

    void throughput(@Nullable Double tokensPerSecond, @Nullable Double requestsPerSecond) {
        throughput = measured("output tokens/s", tokensPerSecond);
        served = measured("requests/s", requestsPerSecond);
    }

    void markDerived() {
        derived = true;
    }

    void lengths(@Nullable Double meanInput, @Nullable Double meanOutput) {
        inputTokens = positive(measured("prompt length", meanInput));
        outputTokens = positive(measured("reply length", meanOutput));
    }

    void requests(double successes, @Nullable Double failures) {
        succeeded = Math.round(Objects.requireNonNullElse(measured("count of requests", successes), 0.0));
        Double counted = measured("count of failures", failures);
        failed = counted == null ? null : Math.round(counted);
    }

    /** The requests that were still in flight when the run ended. */
    void cutOff(double count) {
        cutOff = Math.round(count);
    }

    void error(String message, int count) {
        errors.merge(message, count, Integer::sum);
    }

    void caveat(Caveat caveat) {
        caveats.add(caveat);
    }

    /** Tools write 0 for what they could not measure, such as the TTFT of a reply that was not streamed. */
    void latency(Metric metric, Statistic statistic, @Nullable Double value, double msPerUnit) {
        var latency = new Latency(metric, statistic);
        Double ms = measured(latency.key() + "_ms", value == null ? null : value * msPerUnit);
        if (ms != null && ms > 0) {
            latenciesMs.put(latency, ms);
        }
    }

    /** A summary with the statistics as its keys. One negative sample spoils them all. */
    void latencies(Metric metric, JsonNode summary, double msPerUnit) {
        double least = Values.orZero(summary, "min");
        if (least < 0) {
            impossible.add("every " + metric.key() + " figure, as the least is " + least * msPerUnit + " ms");
            return;
        }
        for (JsonNode figures : List.of(summary, summary.path("percentiles"))) {
            for (String key : figures.propertyNames()) {
                LatencyColumn column = LatencyColumn.of(metric.key() + "_" + Header.key(key));
                if (column != null && column.latency().statistic() != Statistic.TYPICAL) {
                    latency(metric, column.latency().statistic(), Values.number(figures, key), msPerUnit);
                }
            }
        }
    }

    boolean has(Metric metric) {
        return latenciesMs.keySet().stream().anyMatch(latency -> latency.metric() == metric);
    }

    /** The mean time per token after the first that the other means imply. */
    @Nullable
    Double impliedTpotMs() {
        Double e2e = latenciesMs.get(new Latency(Metric.E2E, Statistic.MEAN));
        Double ttft = latenciesMs.get(new Latency(Metric.TTFT, Statistic.MEAN));
        return e2e == null || ttft == null || outputTokens == null || outputTokens <= 1 || e2e <= ttft
                ? null
                : (e2e - ttft) / (outputTokens - 1);
    }

    ToolRun build() {
        dropLongerThanTheRequest();
        if (!impossible.isEmpty()) {
            String where = axis.equals(Axis.UNNAMED) ? "" : " at " + axis.name() + " " + (float) load;
            notes.accept("left out as impossible" + where + ": " + String.join("; ", impossible));
        }
        BadInputException.require(
                throughput != null || !latenciesMs.isEmpty(), "a run has no throughput and no latency");
        judgeTheClient();
        countFailures();
        Set<Latency> unsupported = latenciesMs.keySet().stream()
                .filter(latency -> succeeded > 0 && latency.statistic().isPercentile())
                .filter(latency -> !Percentile.isSupported(latency.statistic().quantile(), succeeded))
                .collect(Collectors.toSet());
        var point = new OperatingPoint(load, throughput, served, latenciesMs, unsupported, caveats, null, null);
        var trial = new Trial(
                point, new Lengths(inputTokens, outputTokens, succeeded), failed, ServerStats.UNKNOWN, errors);
        labels.putAll(server);
        return new ToolRun(new Series(name, axis, arrivals, new Setup(server, workload)), trial, derived, cap, labels);
    }

    private void dropLongerThanTheRequest() {
        for (Latency latency : List.copyOf(latenciesMs.keySet())) {
            double ms = latenciesMs.getOrDefault(latency, 0.0);
            if (ms > ROUNDING * latenciesMs.getOrDefault(new Latency(Metric.E2E, latency.statistic()), ms)) {
                impossible.add(latency.key() + "_ms " + ms + ", longer than the whole request");
                latenciesMs.remove(latency);
            }
        }
    }

    private void judgeTheClient() {
        long ended = succeeded + Objects.requireNonNullElse(failed, 0L);
        Double e2eMs = latenciesMs.get(new Latency(Metric.E2E, Statistic.MEAN));
        Double ttftMs = latenciesMs.get(new Latency(Metric.TTFT, Statistic.MEAN));
        Double tpotMs = latenciesMs.get(new Latency(Metric.TPOT, Statistic.MEAN));
        if (e2eMs == null && ttftMs != null && tpotMs != null && outputTokens != null) {
            e2eMs = ttftMs + tpotMs * (outputTokens - 1);
        }
        boolean capped = cap != null && served != null && e2eMs != null && served * e2eMs / 1000 >= NEAR_THE_CAP * cap;
        if (capped && Double.isFinite(load)) {
            caveats.add(Caveat.CLIENT_LIMITED);
        }
        if (axis.equals(Axis.CONCURRENCY) && Double.isFinite(load) && ended > 0 && ended < load) {
            caveats.add(Caveat.TOO_SHORT);
            if (ended + cutOff < load) {
                caveats.add(Caveat.CLIENT_LIMITED);
            }
        }
    }

    /** Other tools give the percentiles of the successes alone. A failure misses every limit. */
    private void countFailures() {
        double share = failed == null || failed == 0 ? 0 : (double) failed / (double) (failed + succeeded);
        boolean tooMany = share > Caveats.MAX_FAILED_SHARE;
        if (tooMany) {
            caveats.add(Caveat.FAILURES);
        }
        Map<Latency, Double> given = Map.copyOf(latenciesMs);
        latenciesMs.replaceAll((latency, ms) -> {
            double quantile = latency.statistic().quantile();
            if (1 - share < quantile) {
                return Double.POSITIVE_INFINITY;
            }
            return !tooMany && share > SMALL_PART_OF_TAIL * (1 - quantile)
                    ? interpolated(given, latency.metric(), quantile / (1 - share))
                    : ms;
        });
    }

    /** Between the percentiles that are given, as in an exponential tail; past the highest, that one. */
    private static double interpolated(Map<Latency, Double> given, Metric metric, double quantile) {
        var byRarity = new TreeMap<Double, Double>();
        given.forEach((latency, ms) -> {
            if (latency.metric() == metric && latency.statistic().isPercentile()) {
                byRarity.put(-Math.log(1 - latency.statistic().quantile()), ms);
            }
        });
        double rarity = -Math.log(1 - quantile);
        Map.Entry<Double, Double> below = Objects.requireNonNull(byRarity.floorEntry(rarity));
        Map.Entry<Double, Double> above = byRarity.higherEntry(rarity);
        return above == null
                ? below.getValue()
                : below.getValue()
                        + (above.getValue() - below.getValue())
                                * (rarity - below.getKey())
                                / (above.getKey() - below.getKey());
    }

    private @Nullable Double measured(String what, @Nullable Double value) {
        if (value != null && !(value >= 0 && Double.isFinite(value))) {
            impossible.add(what + " " + value);
            return null;
        }
        return value;
    }

    private static @Nullable Double positive(@Nullable Double value) {
        return value != null && value > 0 ? value : null;
    }
}
