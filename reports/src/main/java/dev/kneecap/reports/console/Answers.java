package dev.kneecap.reports.console;

import static dev.kneecap.reports.words.Words.duration;
import static dev.kneecap.reports.words.Words.number;
import static dev.kneecap.reports.words.Words.throughput;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Capacity;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Position;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.findings.NearestMiss;
import dev.kneecap.analysis.kernel.KernelResults;
import dev.kneecap.analysis.knee.Estimate;
import dev.kneecap.analysis.knee.Interval;
import dev.kneecap.analysis.knee.KneeStatus;
import dev.kneecap.analysis.knee.Overload;
import dev.kneecap.analysis.knee.PowerKnee;
import dev.kneecap.analysis.knee.SaturationKnee;
import dev.kneecap.reports.words.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The findings of one curve in plain words, the most wanted first. */
public final class Answers {
    /** If the limit may lie below this share of a load that passed, that load is no safe answer. */
    private static final double LUCKY_PASS = 0.95;

    private static final double ROUGH = 0.1;

    private final Findings findings;
    private final Curve curve;
    private final Overload overload;

    private Answers(Findings findings) {
        this.findings = findings;
        this.curve = findings.curve();
        overload = new Overload(curve);
    }

    /** Sentences by their labels, in reading order. */
    public static Map<String, String> of(Findings findings) {
        return new Answers(findings).inOrder();
    }

    static String capacityOf(Findings findings) {
        return new Answers(findings).capacityAndLimit();
    }

    private String capacityAndLimit() {
        Capacity capacity = findings.capacity().value();
        return capacity == null
                ? none(noCapacity(findings)) + narrowMiss()
                : capacity(capacity, findings.isCapacityALowerBound()) + limit(capacity);
    }

    private Map<String, String> inOrder() {
        Map<String, String> answers = new LinkedHashMap<>();
        if (curve.axis().isServerSetting()) {
            // Under a burst TTFT is mostly queue, so its power knee says little about a setting.
            answers.put("Saturation knee", saturation());
            answers.put("TPOT", tpot());
            answers.put("Preemptions", preemptions());
        }
        if (!findings.slos().isEmpty()) {
            answers.put("Capacity", capacityAndLimit());
        }
        if (curve.points().size() == 1 && !findings.slos().isEmpty()) {
            // One load under a promise is a check of that load, and has no shape to speak of.
            return answers;
        }
        answers.put("Power knee", power());
        answers.putIfAbsent("Saturation knee", saturation());
        answers.put("Segmented knee", segmented());
        answers.put("Peak", peak());
        if (curve.axis().equals(Axis.RATE)) {
            Capacity sustained = findings.sustained().value();
            answers.put(
                    "Sustained",
                    sustained == null
                            ? none(findings.sustained().whyNot())
                            : capacity(sustained, sustained.atLeast())
                                    + shortPoint(sustained.point())
                                    + roomAbove(sustained));
        }
        if (!curve.axis().equals(KernelResults.BATCH)) {
            answers.putIfAbsent("Capacity", "needs a promise to keep, such as --slo ttft=2s.");
        }
        answers.put("Next", next());
        answers.values().removeIf(String::isEmpty);
        return answers;
    }

    private String capacity(Capacity capacity, boolean atLeast) {
        StringBuilder text = new StringBuilder(atLeast ? "at least " : "").append(load(capacity.load()));
        if (curve.axis().equals(Axis.RATE)) {
            String arrivals = curve.arrivals();
            text.append(
                    arrivals == null
                            ? " (arrival process not stated)"
                            : " with " + Words.printable(arrivals) + " arrivals");
        }
        if (capacity.load() < capacity.point().load()) {
            text.append(", of ").append(number(capacity.point().load())).append(" offered");
        }
        text.append(": ").append(throughput(capacity.throughput()));
        if (capacity.throughput() > 0 && curve.points().size() > 1) {
            text.append(", ")
                    .append(Math.round(100 * findings.shareOfPeak(capacity)))
                    .append("% of the peak");
        }
        text.append(
                capacity.slos().isEmpty()
                        ? ", whatever the latency."
                        : capacity.slos().stream()
                                .map(Words::slo)
                                .collect(Collectors.joining(" and ", ", with ", ".")));
        return text + (capacity.unsupported() ? " That percentile rests on too few requests; measure for longer." : "");
    }

    /** A sweep may have no point between its best sustained rate and overload. */
    private String roomAbove(Capacity sustained) {
        return curve.throttled().stream()
                .filter(overload::isBehind)
                .mapToDouble(point -> Objects.requireNonNull(point.requestsPerSecond()))
                .max()
                .stream()
                .filter(served -> served > (1 + ROUGH) * sustained.load())
                .mapToObj(served ->
                        " Its limit may be well above that point: overloaded, it served " + load(served) + ".")
                .findFirst()
                .orElse("");
    }

    private String shortPoint(OperatingPoint point) {
        double reach =
                Interval.STANDARD_ERRORS * point.relativeThroughputError().orElse(0);
        return curve.hasOwnArrivals() && reach > ROUGH
                ? " That point was short, and shows this only to within " + Math.round(100 * reach) + "%."
                : "";
    }

    private String limit(Capacity capacity) {
        Estimate limit = findings.capacityEstimate();
        if (limit == null || limit.interval() == null) {
            return narrowPass(capacity);
        }
        double low = limit.interval().low();
        return " The limit itself is near " + number(limit.load()) + " " + ninetyPercent(limit.interval())
                + (low < LUCKY_PASS * capacity.load()
                        ? ", so count on " + number(low) + " until a longer run narrows that."
                        : ".");
    }

    private static String narrowPass(Capacity capacity) {
        OperatingPoint point = capacity.point();
        return capacity.slos().stream()
                .flatMap(slo -> {
                    double ms = Objects.requireNonNull(point.latenciesMs().get(slo.latency()));
                    double reachMs =
                            Interval.STANDARD_ERRORS * point.latencyErrorsMs().getOrDefault(slo.latency(), 0.0);
                    return Stream.of(" That pass is within its noise, so measure for longer to be sure: "
                                    + Words.latency(slo.latency()) + " was " + duration(ms) + ", and could be "
                                    + duration(ms + reachMs) + ".")
                            .filter(_ -> ms + reachMs > slo.limitMs());
                })
                .findFirst()
                .orElse("");
    }

    private String narrowMiss() {
        return NearestMiss.of(findings)
                .filter(NearestMiss::isWithinNoise)
                .map(miss ->
                        " That miss is within its noise, so it does not show that the load is too high. Measure for"
                                + " longer, or with another --seed: the same one sends the same requests again.")
                .orElse("");
    }

    public static String ninetyPercent(Interval interval) {
        return "(90% interval " + number(interval.low()) + " to " + number(interval.high()) + ")";
    }

    private String power() {
        PowerKnee power = findings.power();
        Position at = power.position();
        if (at == null) {
            boolean hasAnother = findings.latency().value() == null
                    && curve.points().stream()
                            .anyMatch(point -> !point.latenciesMs().isEmpty());
            return none(power.reason()) + (hasAnother ? " Choose one with --latency." : "");
        }
        Double interpolated = power.interpolated();
        return load(at.load()) + " is the best trade of throughput for " + Words.latency(findings.shownLatency()) + ": "
                + throughput(at.throughput()) + " at " + duration(at.latencyMs()) + ". "
                + (interpolated == null
                        ? "Not bracketed: " + power.reason() + "."
                        : "Bracketed; interpolated, it is near " + number(interpolated)
                                + (power.interval() == null
                                        ? ", but within noise of an end of the sweep."
                                        : " " + ninetyPercent(power.interval()) + "."));
    }

    private String saturation() {
        SaturationKnee saturation = findings.saturation();
        Double knee = saturation.knee();
        Interval interval = saturation.interval();
        Double plateau = findings.wall().plateau();
        if (knee == null) {
            return none(saturation.reason());
        }
        if (interval == null || plateau == null) {
            return "at least " + load(knee) + ". The sweep did not find the wall: " + saturation.reason() + ".";
        }
        if (saturation.status() == KneeStatus.AT_MOST) {
            return "at most " + load(knee) + ": " + saturation.reason() + ".";
        }
        return load(knee) + " " + ninetyPercent(interval) + " is the least that gives 95% of the plateau, "
                + throughput(plateau) + ". The sweep found the wall.";
    }

    private String segmented() {
        Double knee = findings.segmented().knee();
        return knee == null
                ? none(findings.segmented().reason())
                : load(knee) + " is where two lines fitted to throughput meet (GuideLLM's method).";
    }

    private String peak() {
        OperatingPoint peak = findings.peak().value();
        return peak == null
                ? none(findings.peak().whyNot())
                : throughput(Objects.requireNonNull(peak.throughput())) + " at " + load(peak.load()) + ".";
    }

    /** TPOT at the ends of the sweep, and at the first setting that saturates. */
    private String tpot() {
        Latency tpot = ConsoleSummary.tpotOf(curve);
        List<OperatingPoint> known = curve.throttled().stream()
                .filter(point -> point.latenciesMs().containsKey(tpot))
                .toList();
        Double knee = findings.saturation().interval() == null
                ? null
                : findings.saturation().knee();
        OperatingPoint saturated = known.stream()
                .filter(point -> knee != null && point.load() >= knee)
                .findFirst()
                .orElse(null);
        String figures = known.stream()
                .filter(point ->
                        point.equals(known.getFirst()) || point.equals(known.getLast()) || point.equals(saturated))
                .map(point ->
                        duration(Objects.requireNonNull(point.latenciesMs().get(tpot))) + " at " + number(point.load()))
                .collect(Collectors.joining(", "));
        return known.isEmpty() ? "" : Words.latency(tpot) + " is " + figures + ".";
    }

    private String preemptions() {
        List<OperatingPoint> counted = curve.throttled().stream()
                .filter(point -> point.preemptions() != null)
                .toList();
        List<OperatingPoint> preempting = counted.stream()
                .filter(point -> Objects.requireNonNull(point.preemptions()) > 0)
                .toList();
        if (preempting.isEmpty()) {
            return counted.isEmpty() ? "" : "none at any setting.";
        }
        OperatingPoint first = preempting.getFirst();
        OperatingPoint most = Collections.max(
                preempting, Comparator.comparingLong(point -> Objects.requireNonNull(point.preemptions())));
        return first.preemptions() + " at " + load(first.load()) + ", the lowest setting with any"
                + (most.equals(first) ? "." : "; " + most.preemptions() + " at " + number(most.load()) + ".");
    }

    private String next() {
        List<String> advice = new ArrayList<>();
        Double higher = findings.next().higher();
        Double lower = findings.next().lower();
        if (higher != null) {
            advice.add("Extend the sweep up to " + load(higher)
                    + (findings.wall().found() ? " to bracket the power knee." : " to look for the wall."));
        }
        if (lower != null) {
            advice.add("Extend the sweep down to " + load(lower)
                    + (overload.isSwamped(curve.throttled().getFirst())
                            ? ", as the server fell behind at the lowest rate."
                            : " to bracket the knee."));
        }
        if (!findings.wall().found()) {
            betweenLoads().ifPresent(advice::add);
        }
        if (curve.points().stream().anyMatch(OperatingPoint::hidesTheServer)) {
            advice.add("Some points show a limit of the client or a rate limiter; lift it to see the server's.");
        }
        return String.join(" ", advice);
    }

    /** Where a sweep ends in overload, its limit is behind it. */
    private Optional<String> betweenLoads() {
        List<OperatingPoint> points = curve.throttled();
        int swamped = points.size();
        while (swamped > 0 && overload.isSwamped(points.get(swamped - 1))) {
            swamped--;
        }
        if (swamped == 0 || swamped == points.size()) {
            return Optional.empty();
        }
        double from = points.get(swamped).load();
        return Optional.of("The server already fell behind at " + load(from) + ". To find its limit, measure between "
                + number(points.get(swamped - 1).load()) + " and " + number(from) + ", and for longer.");
    }

    /** Why there is no capacity, and how far off it was. */
    public static String noCapacity(Findings findings) {
        return findings.capacity().whyNot()
                + NearestMiss.of(findings)
                        .map(miss -> "; the closest was "
                                + Words.load(
                                        findings.curve().axis(), miss.point().load()) + ", with "
                                + miss.broken().stream()
                                        .map(slo -> Words.latency(slo.latency()) + " " + duration(miss.latencyMs(slo))
                                                + " against " + duration(slo.limitMs()))
                                        .collect(Collectors.joining(" and ")))
                        .orElse("");
    }

    private String load(double load) {
        return Words.load(curve.axis(), load);
    }

    private static String none(String reason) {
        return "none: " + reason + ".";
    }
}
