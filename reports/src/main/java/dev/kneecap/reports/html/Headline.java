package dev.kneecap.reports.html;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Capacity;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.knee.Estimate;
import dev.kneecap.analysis.knee.Interval;
import dev.kneecap.analysis.knee.KneeStatus;
import dev.kneecap.reports.console.Answers;
import dev.kneecap.reports.words.Words;
import java.util.Objects;
import java.util.stream.Collectors;

/** A sweep's answer in one sentence, with its interval where the data gives one. */
final class Headline {
    private Headline() {}

    static String of(Findings findings) {
        String subject = switch (findings.curve().origin()) {
            case SIMULATED -> "The simulated server ";
            case EXACT -> "In theory, the server ";
            default -> "The server ";
        };
        if (findings.slos().isEmpty()) {
            return subject + saturation(findings) + ".";
        }
        Capacity capacity = findings.capacity().value();
        return capacity == null
                ? "No capacity was found: " + Answers.noCapacity(findings) + "."
                : subject + capacity(findings, capacity) + ".";
    }

    private static String capacity(Findings findings, Capacity capacity) {
        Curve curve = findings.curve();
        Estimate limit = findings.capacityEstimate();
        boolean named = curve.axis().equals(Axis.RATE) && curve.arrivals() != null;
        return capacity.slos().stream().map(Words::slo).collect(Collectors.joining(" and ", "keeps ", ""))
                + (findings.isCapacityALowerBound() ? " up to at least " : " at ")
                + Words.load(curve.axis(), capacity.load())
                + " (" + (named ? curve.arrivals() + " arrivals, " : "") + Words.throughput(capacity.throughput()) + ")"
                + (limit == null || limit.interval() == null
                        ? ""
                        : "; its limit is near " + Words.number(limit.load()) + " "
                                + Answers.ninetyPercent(limit.interval()))
                + (capacity.unsupported() ? ", though that percentile rests on too few requests" : "");
    }

    private static String saturation(Findings findings) {
        Axis axis = findings.curve().axis();
        Double knee = findings.saturation().knee();
        Interval interval = findings.saturation().interval();
        Double plateau = findings.wall().plateau();
        if (knee != null && interval != null && plateau != null) {
            return findings.saturation().status() == KneeStatus.AT_MOST
                    ? "is already saturated at " + Words.load(axis, knee) + ", with " + Words.throughput(plateau)
                    : "saturates at " + Words.load(axis, knee) + " " + Answers.ninetyPercent(interval)
                            + ", and levels off at " + Words.throughput(plateau);
        }
        OperatingPoint peak = findings.peak().value();
        return peak == null
                ? "has no known limit: " + findings.peak().whyNot()
                : "reached " + Words.throughput(Objects.requireNonNull(peak.throughput())) + " at "
                        + Words.load(axis, peak.load()) + ", but the sweep did not find its limit: "
                        + findings.wall().reason();
    }
}
