package dev.kneecap.reports.console;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.plan.Ceiling;
import dev.kneecap.analysis.plan.Demand;
import dev.kneecap.analysis.plan.Offer;
import dev.kneecap.analysis.plan.Planned;
import dev.kneecap.reports.words.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A plan for a terminal. */
public final class PlanText {
    private PlanText() {}

    /** {@code quoted} makes text one word of a shell's command line. */
    public static String render(Planned plan, UnaryOperator<String> quoted) {
        Demand demand = plan.demand();
        var lines = new LinkedHashMap<String, String>();
        lines.put(
                "Demand",
                Words.number(demand.requestsPerSecond()) + " requests/s ("
                        + Words.throughput(plan.prices().outputTokensPerSecond()) + "), Poisson, with at least "
                        + percent(demand.headroom()) + " headroom; " + slos(demand.slos()));
        lines.put(
                "Searched",
                plan.candidates() + " candidates."
                        + plan.rejections().entrySet().stream()
                                .map(reason ->
                                        " For " + reason.getValue() + ", " + Words.printable(reason.getKey()) + ".")
                                .collect(Collectors.joining()));
        String head = "Simulated: " + Words.printable(plan.subject()) + "\n";
        Planned.Choice choice = plan.cheapest();
        if (choice == null) {
            lines.put("Cheapest", "None keeps the SLO.");
            return head + ConsoleSummary.labelled(lines);
        }
        Offer offer = choice.offer();
        Ceiling ceiling = choice.ceiling();
        lines.put(
                "Cheapest",
                "%d x (%d x %s), for %s an hour: %s a million output tokens"
                        .formatted(
                                offer.replicas(),
                                offer.candidate().tp(),
                                offer.candidate().gpu(),
                                Words.number(plan.prices().perHour(offer)),
                                Words.number(plan.prices().perMillionTokens(offer))));
        lines.put(
                "Headroom",
                percent(plan.headroom(choice)) + ": it holds " + Words.number(ceiling.requestsPerSecond())
                        + " requests/s. Beyond that it "
                        + (ceiling.broken().isEmpty() ? "falls behind" : "misses " + slos(ceiling.broken())) + ", as "
                        + ceiling.limit().description() + ".");
        if (!offer.outside().isEmpty()) {
            lines.put(
                    "Caution",
                    "This is outside the calibration's data: " + Words.printable(String.join("; ", offer.outside()))
                            + ".");
        }
        boolean marked = Stream.concat(plan.frontier().stream(), plan.byHardware().stream())
                .anyMatch(each -> !each.outside().isEmpty());
        return head + ConsoleSummary.labelled(lines)
                + (choice.command() == null
                        ? ""
                        : "\nStart each replica with\n  " + Words.printable(choice.command()) + "\n")
                + "\nSimulate it with\n  --backend " + Words.printable(quoted.apply(choice.backend())) + "\n"
                + "\nFrontier of cost against " + Words.latency(demand.latency()) + "\n" + table(plan, plan.frontier())
                + "\nCheapest on each kind of hardware\n" + table(plan, plan.byHardware())
                + (marked ? "  * outside the calibration's data\n" : "");
    }

    private static String table(Planned plan, List<Offer> offers) {
        var table = new TextTable<Offer>()
                .left("GPU", offer -> offer.candidate().gpu() + (offer.outside().isEmpty() ? "" : "*"))
                .right("tp", offer -> Integer.toString(offer.candidate().tp()))
                .right("Replicas", offer -> Integer.toString(offer.replicas()))
                .right("Batch cap", offer -> Integer.toString(offer.candidate().maxNumSeqs()))
                .right("Budget", offer -> Integer.toString(offer.candidate().maxNumBatchedTokens()))
                .right("Per hour", offer -> Words.number(plan.prices().perHour(offer)))
                .right("Per M tokens", offer -> Words.number(plan.prices().perMillionTokens(offer)));
        List<Latency> latencies = Stream.concat(
                        Stream.of(plan.demand().latency()),
                        plan.demand().slos().stream().map(Slo::latency))
                .toList();
        latencies.stream()
                .distinct()
                .forEach(latency -> table.right(
                        Words.latency(latency),
                        offer -> Words.duration(offer.latenciesMs().get(latencies.indexOf(latency)))));
        return table.render(offers);
    }

    private static String slos(List<Slo> slos) {
        return slos.stream().map(Words::slo).collect(Collectors.joining(" and "));
    }

    private static String percent(double share) {
        return Math.round(100 * share) + "%";
    }
}
