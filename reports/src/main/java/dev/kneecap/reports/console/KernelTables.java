package dev.kneecap.reports.console;

import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.analysis.kernel.KernelChange;
import dev.kneecap.analysis.kernel.KernelComparison;
import dev.kneecap.analysis.kernel.KernelResults;
import dev.kneecap.analysis.kernel.KernelTiming;
import dev.kneecap.reports.words.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Kernel timings, and comparisons of them, as text: a table for each kernel and shape. */
public final class KernelTables {
    private KernelTables() {}

    public static String results(KernelResults results, List<Findings> knees) {
        StringBuilder text = new StringBuilder("Measured with JMH on " + Words.printable(results.platform()) + ".\n");
        results.rows().stream().filter(row -> row.work().isCeiling()).forEach(row -> text.append(ceiling(row)));
        TextTable<KernelTiming> table = cases(KernelTiming::work)
                .left("code path", row -> Words.printable(row.codePath()))
                .right("ms", row -> Words.number(row.timeMs()))
                .right("error", row -> Double.isNaN(row.errorMs()) ? "-" : percent(row.errorMs() / row.timeMs()))
                .right("GB/s", row -> format("%.1f", row.gbPerS()))
                .right("GFLOP/s", row -> format("%.1f", row.gflopPerS()))
                .right("roofline", row -> percent(results.shareOfRoofline(row)))
                .right("alloc B", row -> format("%.0f", row.allocatedBytes()))
                .right("ours is", row -> format("%.2fx", results.speedup(row)));
        List<KernelTiming> kernels =
                results.rows().stream().filter(row -> !row.work().isCeiling()).toList();
        text.append(tables(table, kernels, KernelTiming::work));
        text.append("\nThe error is half of JMH's 99.9% interval or, if wider, of the 99% interval over forks.")
                .append(
                        kernels.stream().allMatch(KernelTiming::isOurs)
                                ? "\n"
                                : " 'ours is' gives Kneecap's speed over that baseline's.\n");
        if (!knees.isEmpty()) {
            text.append("\nThe batch sweep, in tokens/s and step time (TPOT) of one layer:\n\n")
                    .append(ConsoleSummary.render(knees));
        }
        return text.toString();
    }

    private static String ceiling(KernelTiming row) {
        String rate = row.work().kernel().equals(KernelCase.BANDWIDTH)
                ? format(row.work().onGpu() ? "copies %.1f GB/s, read plus written" : "reads %.1f GB/s", row.gbPerS())
                : format("multiplies and adds %.1f GFLOP/s", row.gflopPerS());
        String error = Double.isNaN(row.errorMs()) ? "" : " (error " + percent(row.errorMs() / row.timeMs()) + ")";
        return "Ceiling: " + place(row.work()) + " " + rate + error + ".\n";
    }

    public static String comparison(KernelComparison comparison, String before, String after) {
        Function<KernelChange, KernelCase> work = change -> change.after().work();
        TextTable<KernelChange> table = cases(work)
                .right("before ms", change -> Words.number(change.before().timeMs()))
                .right("after ms", change -> Words.number(change.after().timeMs()))
                .right("change", change -> signed(change.change()))
                .right("99% interval", change -> signed(change.least()) + " to " + signed(change.most()))
                .left("verdict", change -> change.verdict().key().replace('_', ' '))
                .left("note", KernelTables::note);
        Map<KernelChange.Verdict, Long> counts = comparison.changes().stream()
                .collect(Collectors.groupingBy(KernelChange::verdict, TreeMap::new, Collectors.counting()));
        StringBuilder text = new StringBuilder(counts.entrySet().stream()
                .map(count -> count.getValue() + " " + count.getKey().key().replace('_', ' '))
                .collect(Collectors.joining(", ", "Kernels: ", ".\n")));
        text.append("Before is " + Words.printable(before) + ", and after is " + Words.printable(after) + ".\n");
        if (comparison.paired()) {
            text.append("The two builds took turns in each JVM, so what slowed both is left out.\n");
        } else {
            text.append("The machine's own ceilings differ by " + percent(comparison.machineChange())
                    + ", which widens each interval.\n");
            if (comparison.changes().stream()
                    .anyMatch(change ->
                            !change.after().work().onGpu() && change.verdict() == KernelChange.Verdict.WITHIN_NOISE)) {
                text.append("Between two builds, 'kneecap kernels --against' shows smaller changes.\n");
            }
        }
        if (comparison.changes().stream()
                .anyMatch(change -> Math.min(
                                change.before().msByFork().size(),
                                change.after().msByFork().size())
                        == 1)) {
            text.append("One fork cannot show how JVM runs differ; time with --forks 3 for a gate.\n");
        }
        text.append(tables(table, comparison.changes(), work));
        comparison.dropped().forEach(each -> text.append("Only before: " + Words.printable(each.name()) + "\n"));
        comparison.added().forEach(each -> text.append("Only after: " + Words.printable(each.name()) + "\n"));
        return text.toString();
    }

    private static String note(KernelChange change) {
        if (!change.before().codePath().equals(change.after().codePath())) {
            return Words.printable(
                    change.before().codePath() + " became " + change.after().codePath());
        }
        return change.after().allocatedBytes() > 0 && change.before().allocatedBytes() == 0 ? "now allocates" : "";
    }

    private static <T> TextTable<T> cases(Function<T, KernelCase> work) {
        return new TextTable<T>()
                .left("format", work.andThen(each -> Words.printable(each.format())))
                .right("context", work.andThen(each -> each.context() == 0 ? "" : Integer.toString(each.context())))
                .right("batch", work.andThen(each -> Integer.toString(each.batch())));
    }

    private static <T> String tables(TextTable<T> table, List<T> rows, Function<T, KernelCase> work) {
        Function<KernelCase, String> heading =
                each -> Words.printable(each.kernel() + " (" + each.shapeText() + "), ") + place(each);
        return rows.stream()
                .collect(Collectors.groupingBy(work.andThen(heading), LinkedHashMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(group -> "\n" + group.getKey() + "\n" + table.render(group.getValue()))
                .collect(Collectors.joining());
    }

    private static String place(KernelCase work) {
        if (work.onGpu()) {
            return work.device();
        }
        return Words.printable(work.device()) + " on " + work.threads()
                + (work.threads() == 1 ? " thread" : " threads");
    }

    private static String percent(double share) {
        return format("%.0f%%", 100 * share);
    }

    private static String signed(double share) {
        return format("%+.1f%%", 100 * share);
    }

    private static String format(String pattern, double value) {
        return Double.isNaN(value) ? "" : String.format(Locale.ROOT, pattern, value);
    }
}
