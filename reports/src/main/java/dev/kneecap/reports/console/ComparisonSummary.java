package dev.kneecap.reports.console;

import dev.kneecap.analysis.compare.Change;
import dev.kneecap.analysis.compare.Change.Gate;
import dev.kneecap.analysis.compare.Change.Verdict;
import dev.kneecap.analysis.compare.Comparison;
import dev.kneecap.analysis.compare.Difference;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.result.Repeats;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.reports.words.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code compare} prints for serving results. */
public final class ComparisonSummary {
    private static final int MOST_NAMED = 4;
    private static final String LIKELY = "likely ";

    private ComparisonSummary() {}

    public static String render(Comparison comparison) {
        Map<String, Long> counts = comparison
                .changes()
                .sorted(Comparator.comparing(comparison::verdict))
                .collect(Collectors.groupingBy(
                        change -> verdict(comparison, change), LinkedHashMap::new, Collectors.counting()));
        List<String> parts = new ArrayList<>();
        parts.add(comparison.changes().count() + " figures: "
                + counts.entrySet().stream()
                        .map(count -> count.getValue() + " " + count.getKey())
                        .collect(Collectors.joining(", "))
                + ".\n");
        comparison.pairs().forEach(pair -> parts.add(pair(comparison, pair)));

        List<String> notes = new ArrayList<>();
        comparison.dropped().forEach(name -> notes.add("Only before: " + Words.printable(name) + "."));
        comparison.added().forEach(name -> notes.add("Only after: " + Words.printable(name) + "."));
        if (comparison.changes().anyMatch(change -> !change.bounds().equals(Change.Bounds.NONE))) {
            notes.add(">= and <= mark an answer that lies beyond its sweep.");
        }
        if (comparison.pairs().stream().anyMatch(Comparison.Pair::restsOnTimings)) {
            notes.add(
                    "The intervals include the noise of the kernel timings. To lower it, time them with more --forks.");
        }
        if (counts.containsKey(words(Verdict.NOISE_UNKNOWN))) {
            notes.add(
                    "One run does not show how much runs differ, on a live server or near overload. Measure with\n--repeat 3, or give a folder of repeats and --merge.");
        }
        if (counts.keySet().stream().anyMatch(verdict -> verdict.startsWith(LIKELY))) {
            notes.add("likely: its 90% interval misses zero, but among this many figures some do so by chance.");
        }
        if (!notes.isEmpty()) {
            parts.add(String.join("\n", notes) + "\n");
        }
        return String.join("\n", parts);
    }

    /** Why the gate did not hold; empty if it did. */
    public static List<String> failures(Comparison comparison, double limit) {
        String allowed = Words.number(100 * limit) + "%";
        List<String> failures = new ArrayList<>();
        for (Comparison.Pair pair : comparison.pairs()) {
            String sweep = comparison.pairs().size() > 1 ? pair.before().name() + ": " : "";
            named(comparison, pair, limit, Gate.BROKEN)
                    .ifPresent(names -> failures.add(sweep + "worse by more than " + allowed + ": " + names));
            named(comparison, pair, limit, Gate.UNDECIDED)
                    .ifPresent(names ->
                            failures.add(sweep + "cannot decide whether these are within " + allowed + ": " + names
                                    + (pair.restsOnTimings()
                                            ? "; time the kernels with more --forks, and repeat the runs"
                                            : "; repeat the runs, or make them longer")));
            if (Comparison.isBlind(pair)) {
                failures.add(sweep + "cannot decide, as the sweeps have no figure in common that a gate can judge");
            }
        }
        comparison
                .dropped()
                .forEach(name -> failures.add("cannot decide, as the later result has no sweep like " + name));
        return failures;
    }

    private static Optional<String> named(Comparison comparison, Comparison.Pair pair, double limit, Gate gate) {
        List<String> names = pair.changes().stream()
                .filter(change -> comparison.gate(change, limit) == gate)
                .map(change -> name(change)
                        + (change.load() == null
                                ? ""
                                : " at " + Words.load(pair.before().curve().axis(), change.load()))
                        + (Double.isNaN(change.difference().change())
                                ? " (missing)"
                                : " (" + percent(change, change.difference().change()) + ")"))
                .toList();
        String more = names.size() > MOST_NAMED ? ", and " + (names.size() - MOST_NAMED) + " more" : "";
        return names.isEmpty()
                ? Optional.empty()
                : Optional.of(names.stream().limit(MOST_NAMED).collect(Collectors.joining(", ")) + more);
    }

    private static String pair(Comparison comparison, Comparison.Pair pair) {
        Axis axis = pair.before().curve().axis();
        Map<String, String> facts = new LinkedHashMap<>();
        facts.put("Before", side(pair.before(), pair.after()));
        facts.put("After", side(pair.after(), pair.before()));
        if (!pair.slos().isEmpty()) {
            facts.put("SLO", pair.slos().stream().map(Words::slo).collect(Collectors.joining(" and ")));
        }
        if (!pair.unmatched().isEmpty()) {
            facts.put(
                    "Only before",
                    Words.printable(axis.name()) + " "
                            + pair.unmatched().stream().map(Words::number).collect(Collectors.joining(", ")));
        }
        // Rows of "0% failed" would bury the rest.
        List<Change> rows =
                pair.changes().stream().filter(change -> !isFaultless(change)).toList();
        if (pair.changes().stream().anyMatch(ComparisonSummary::isFaultless)
                && rows.stream().noneMatch(change -> change.kind() == Change.Kind.FAILURES)) {
            facts.put("Failures", "none at any matching load");
        }
        return ConsoleSummary.labelled(facts) + "\n"
                + new TextTable<Change>()
                        .right(
                                Words.printable(axis.name()),
                                change -> change.load() == null ? "" : Words.number(change.load()))
                        .left("figure", ComparisonSummary::name)
                        .right(
                                "before",
                                change -> Words.bound(change.bounds().before()) + value(change, change.before()))
                        .right("after", change -> Words.bound(change.bounds().after()) + value(change, change.after()))
                        .right(
                                "change",
                                change -> percent(change, change.difference().change()))
                        .right("90% interval", ComparisonSummary::interval)
                        .left("verdict", change -> verdict(comparison, change))
                        .render(rows);
    }

    private static boolean isFaultless(Change change) {
        return change.kind() == Change.Kind.FAILURES
                && Objects.equals(change.before(), 0.0)
                && Objects.equals(change.after(), 0.0);
    }

    private static String side(Sweep sweep, Sweep other) {
        int repeats = Repeats.byLoad(sweep.trials()).stream()
                .mapToInt(List::size)
                .min()
                .orElse(0);
        Stream<String> own = sweep.setup().server().entrySet().stream()
                .filter(setting ->
                        !setting.getValue().equals(other.setup().server().get(setting.getKey())))
                .map(setting -> setting.getKey() + "=" + setting.getValue());
        return Words.printable(Stream.concat(
                        Stream.of(sweep.name() + " (" + Words.origin(sweep.curve())
                                + (repeats > 1 ? ", " + repeats + " runs" : "") + ")"),
                        own)
                .collect(Collectors.joining(", ")));
    }

    private static String name(Change change) {
        String latency = change.latency() == null ? "" : Words.latency(change.latency());
        return switch (change.kind()) {
            case CAPACITY -> "capacity";
            case CAPACITY_THROUGHPUT -> "tokens/s at capacity";
            case PEAK -> "peak tokens/s";
            case SATURATION_KNEE -> "saturation knee";
            case POWER_KNEE -> "power knee, " + latency;
            case THROUGHPUT -> "tokens/s";
            case LATENCY -> latency;
            case FAILURES -> "failures";
        };
    }

    private static String value(Change change, @Nullable Double value) {
        if (value == null) {
            return "none";
        }
        return switch (change.kind()) {
            case LATENCY -> Words.duration(value);
            case FAILURES -> Words.number(100 * value) + "%";
            default -> Words.number(value);
        };
    }

    private static String interval(Change change) {
        Difference difference = change.difference();
        return difference.hasInterval() && difference.low() < difference.high()
                ? percent(change, difference.low()) + " to " + percent(change, difference.high())
                : "";
    }

    private static String percent(Change change, double share) {
        if (!Double.isFinite(share)) {
            return Double.isNaN(share) ? "" : "+inf";
        }
        if (share >= 9) {
            return "x" + Words.number(1 + share);
        }
        return String.format(Locale.ROOT, Math.abs(share) < 1 ? "%+.1f" : "%+.0f", 100 * share)
                + (change.kind() == Change.Kind.FAILURES ? " pts" : "%");
    }

    private static String verdict(Comparison comparison, Change change) {
        Verdict sure = comparison.verdict(change);
        return sure == change.leaning() ? words(sure) : LIKELY + words(change.leaning());
    }

    private static String words(Verdict verdict) {
        return verdict.key().replace('_', ' ');
    }
}
