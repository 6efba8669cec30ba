package dev.kneecap.reports.console;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.knee.SegmentedKnee;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.point.Bottleneck;
import dev.kneecap.analysis.point.Curves;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.analysis.search.Conclusion;
import dev.kneecap.analysis.search.Halt;
import dev.kneecap.analysis.search.auto.AutoResult;
import dev.kneecap.analysis.search.knee.AdaptivePlan;
import dev.kneecap.analysis.search.knee.KneeConclusion;
import dev.kneecap.analysis.search.knee.SaturationBoundary;
import dev.kneecap.analysis.search.ramp.RampResult;
import dev.kneecap.analysis.search.ramp.Rung;
import dev.kneecap.reports.words.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a run adds to its curves' own summary: its search's conclusion, the server's view, and what went wrong. */
public final class RunSummary {
    private static final int MOST_ERRORS = 5;
    private static final int LONGEST_ERROR = 300;
    /** A chat template alone adds more than this to a short prompt. */
    private static final double NOTABLE_DRIFT_TOKENS = 0.5;

    /** Runs of one load whose medians differ by more than this factor. */
    private static final double NOTABLE_SPREAD = 2;

    private static final List<Latency> MEDIANS =
            Stream.of("ttft_p50", "tpot_p50").map(Latency::parse).toList();

    private RunSummary() {}

    /** Labelled sentences, in the order to show them. */
    public static Map<String, String> of(
            List<Measurement> points, @Nullable Conclusion conclusion, @Nullable Halt halt) {
        var lines = new LinkedHashMap<String, String>();
        switch (conclusion) {
            case KneeConclusion knee -> addKnee(knee, lines);
            case RampResult ramp -> addRamp(ramp, lines);
            case AutoResult auto -> addAuto(auto, halt, lines);
            case null, default -> {}
        }
        points.stream()
                .filter(point -> point.caveats().contains(Caveat.CLIENT_LIMITED))
                .findFirst()
                .ifPresent(
                        point -> lines.put(
                                "Client limit",
                                "At "
                                        + Words.load(
                                                point.axis(),
                                                point.operatingPoint().load())
                                        + " the client fell behind or reached its in-flight cap, so that point says nothing about the server. Give the client more CPU or file descriptors, or raise the cap."));
        Bottleneck.of(points).ifPresent(bottleneck -> lines.put("What limits it", bottleneck(bottleneck)));
        disagreement(points).ifPresent(text -> lines.put("Repeats", text));
        addErrors(points, lines);
        addUsage(points, lines);
        return lines;
    }

    private static void addAuto(AutoResult auto, @Nullable Halt halt, Map<String, String> lines) {
        String aim = "intervals of " + Words.number(100 * auto.settings().precision()) + "% either side";
        String ending = switch (auto.stop()) {
            case DONE -> "aiming at " + aim + ".";
            case OUT_OF_POINTS -> "and ran out of them before it reached " + aim + "; max_points allows more.";
            case LIMITED -> "and stopped where the client or a rate limiter hid the server.";
            case HALTED ->
                halt == null || halt.cause() == Halt.Cause.OUT_OF_TIME
                        ? "as many as its time allowed. A longer --max-total-seconds gives a surer answer."
                        : "and was stopped before it reached " + aim + ".";
        };
        lines.put(
                "Search",
                "It chose " + auto.points().size() + (auto.points().size() == 1 ? " load, " : " loads, ") + ending);
        auto.goodput()
                .ifPresent(goodput -> lines.put(
                        "Goodput",
                        "At the capacity, " + Words.number(100 * goodput.attainment())
                                + "% of requests stayed within every limit, and gave "
                                + Words.throughput(goodput.tokensPerSecond()) + "."));
    }

    private static void addKnee(KneeConclusion knee, Map<String, String> lines) {
        SegmentedKnee fit = knee.combined().throughput();
        AdaptivePlan plan = knee.adaptivePlan();
        String found = fit.knee() == null
                ? "No knee: " + fit.reason()
                : "The two-line knee is at " + Words.load(Axis.CONCURRENCY, fit.knee());
        String refined = plan.isReady()
                ? "The adaptive pass planned %d more points, from %d to %d"
                        .formatted(
                                plan.concurrencies().size(),
                                plan.concurrencies().getFirst(),
                                plan.concurrencies().getLast())
                : "No adaptive pass: " + plan.reason();
        boolean detectorRan = knee.combined().saturation().status() != SaturationBoundary.Outcome.UNAVAILABLE;
        lines.put(
                "Knee profile",
                found
                        + (detectorRan
                                ? " (" + knee.combined().assessment().status().reason() + ")"
                                : "") + ". " + refined + ".");
    }

    private static void addRamp(RampResult ramp, Map<String, String> lines) {
        Axis axis = ramp.settings().knob().axis();
        Rung answer = ramp.answer();
        boolean forSlos = !ramp.settings().slos().isEmpty();
        String text;
        if (answer == null) {
            text = forSlos
                    ? "No load was shown to be sustained within the SLA."
                    : ramp.rungs().isEmpty()
                            ? "No point could be judged."
                            : "No point had 95% of its requests succeed.";
        } else {
            text = (forSlos ? "The highest load within the SLA is " : "Throughput peaks at ")
                    + Words.load(axis, answer.load())
                    + (answer.measurement().plan().load() instanceof Load.Rate rate
                            ? " (" + rate.arrivals().key() + " arrivals)"
                            : "")
                    + ", with " + Words.throughput(answer.throughput()) + "."
                    + (answer.isSustained() || !axis.equals(Axis.RATE)
                            ? ""
                            : " That rate was not shown to be sustained: the server served "
                                    + Words.load(axis, answer.servedRate()) + ".");
        }
        text += " The climb ended because " + ramp.bracketReason().description()
                + (ramp.stopReason() == ramp.bracketReason()
                        ? "."
                        : ", and the search because " + ramp.stopReason().description() + ".");
        if (ramp.saturatedAtLowerBound()) {
            text += " The server is already saturated at the lower bound, where it served "
                    + Words.load(Axis.RATE, ramp.rungs().getFirst().servedRate())
                    + "; lower --lower-bound and run again.";
        }
        lines.put("Auto-tune", text);
    }

    /** The mean of such runs is like none of them. */
    private static Optional<String> disagreement(List<Measurement> points) {
        record Spread(Measurement at, Latency latency, DoubleSummaryStatistics ms) {
            double ratio() {
                return ms.getMax() / ms.getMin();
            }
        }
        return points.stream()
                .filter(point -> point.isUsable() && point.caveats().isEmpty())
                .collect(Collectors.groupingBy(
                        point -> List.of(
                                Curves.name(point), point.operatingPoint().load()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .stream()
                .flatMap(runs -> MEDIANS.stream()
                        .map(latency -> new Spread(
                                runs.getFirst(),
                                latency,
                                runs.stream()
                                        .flatMap(run -> Stream.ofNullable(
                                                run.metrics().latenciesMs().get(latency)))
                                        .collect(Collectors.summarizingDouble(Double::doubleValue)))))
                .filter(spread -> spread.ratio() > NOTABLE_SPREAD)
                .max(Comparator.comparingDouble(Spread::ratio))
                .map(spread -> "They disagree: at "
                        + Words.load(
                                spread.at().axis(), spread.at().operatingPoint().load()) + ", "
                        + Words.latency(spread.latency()) + " was from "
                        + Words.duration(spread.ms().getMin()) + " to "
                        + Words.duration(spread.ms().getMax())
                        + ". The points are too short for a load so near the limit, or the server changed meanwhile.");
    }

    private static String bottleneck(Bottleneck bottleneck) {
        Measurement point = bottleneck.at();
        ServerStats.Gauge running = Bottleneck.running(point);
        String load = Words.load(point.axis(), point.operatingPoint().load());
        String queue = "at " + load + ", the server's own queue holds "
                + Words.number(Bottleneck.waiting(point).mean()) + " on average";
        Long preemptions = point.server().preemptions();
        return switch (bottleneck.kind()) {
            case KV_POOL ->
                "The KV pool is full: " + queue
                        + (preemptions == null ? "." : ", and there were " + preemptions + " preemptions.");
            case BATCH_SLOTS ->
                "The server runs at most " + Words.number(running.max()) + " requests at once: " + queue + ".";
            case PREFILL ->
                "Prompts arrive faster than they are computed: " + queue + ", beside " + Words.number(running.mean())
                        + " running.";
            case UNCLEAR ->
                "Requests queue, for slots or for prefill: " + queue + ", beside " + Words.number(running.mean())
                        + " running, and " + Words.number(running.max()) + " at most.";
            case STEP_TIME ->
                Bottleneck.waiting(point).max() == 0
                        ? "Nothing queued in the server, even at " + load + " with " + Words.number(running.mean())
                                + " requests running on average."
                        : "Requests queue only in rushes, which is what sets a tail latency: " + queue + " and "
                                + Words.number(Bottleneck.waiting(point).max()) + " at most, beside "
                                + Words.number(running.mean()) + " running, and " + Words.number(running.max())
                                + " at most.";
        };
    }

    private static void addErrors(List<Measurement> points, Map<String, String> lines) {
        var counts = new LinkedHashMap<String, Integer>();
        points.forEach(
                point -> point.errorCounts().forEach((error, count) -> counts.merge(error, count, Integer::sum)));
        if (!counts.isEmpty()) {
            String commonest = counts.entrySet().stream()
                    .sorted(Map.Entry.<String, Integer>comparingByValue().reversed())
                    .limit(MOST_ERRORS)
                    .map(entry -> entry.getValue() + " x "
                            + Words.printable(entry.getKey()
                                    .substring(0, Math.min(entry.getKey().length(), LONGEST_ERROR))))
                    .collect(Collectors.joining("; "));
            lines.put(
                    "Errors", sum(points, point -> point.requests(Status.ERRORED)) + " requests failed: " + commonest);
        }
    }

    private static void addUsage(List<Measurement> points, Map<String, String> lines) {
        var notes = new ArrayList<String>();
        long estimated = sum(points, point -> point.metrics().usage().estimatedRequests());
        if (estimated > 0) {
            notes.add("The server sent no usage for " + estimated
                    + " replies, so their tokens are estimated from the stream.");
        }
        long shortReplies = sum(points, point -> point.metrics().usage().shortReplies());
        if (shortReplies > 0) {
            notes.add(shortReplies + " replies were shorter than asked; the figures count what arrived.");
        }
        points.stream()
                // A search's first probe is not on the curve, and comes before the lengths are corrected.
                .filter(point -> points.size() == 1 || !(point.plan().load() instanceof Load.Synchronous))
                .map(point -> point.metrics().usage().promptDriftTokens())
                .max(Comparator.comparingDouble(Math::abs))
                .filter(drift -> Math.abs(drift) >= NOTABLE_DRIFT_TOKENS)
                .ifPresent(drift -> notes.add("By the server's count, prompts were " + Words.number(Math.abs(drift))
                        + " tokens " + (drift > 0 ? "longer" : "shorter")
                        + " than asked, on average in the point that was furthest off."));
        points.stream()
                .map(Measurement::cachedShare)
                .filter(Objects::nonNull)
                .max(Double::compare)
                .filter(share -> share > 0)
                .ifPresent(
                        share -> notes.add(
                                "Up to " + Words.number(100 * share)
                                        + "% of a point's prompt tokens came from the prefix cache, a chat template's shared start included."));
        if (!notes.isEmpty()) {
            lines.put("Tokens", String.join(" ", notes));
        }
    }

    private static long sum(List<Measurement> points, ToIntFunction<Measurement> count) {
        return points.stream().mapToLong(count::applyAsInt).sum();
    }
}
