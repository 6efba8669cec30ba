package dev.kneecap.reports.console;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.knee.Estimate;
import dev.kneecap.analysis.knee.Interval;
import dev.kneecap.analysis.plan.Candidate;
import dev.kneecap.analysis.plan.Ceiling;
import dev.kneecap.analysis.plan.Demand;
import dev.kneecap.analysis.plan.Offer;
import dev.kneecap.analysis.plan.Planned;
import dev.kneecap.analysis.plan.Prices;
import dev.kneecap.reports.words.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A plan for a terminal. */
public final class PlanText {
    private PlanText() {}

    /**
     * The answers, and then the tables.
     *
     * @param data the value of {@code --data}, if the plan was given one
     * @param quoted makes text one word of a shell's command line
     */
    public static String render(Planned plan, @Nullable String data, UnaryOperator<String> quoted) {
        var text = new StringBuilder(
                        "Simulated: " + Words.printable(plan.subject().name()) + "\n")
                .append(ConsoleSummary.labelled(answers(plan)));
        Planned.Choice choice = plan.cheapest();
        if (choice == null) {
            return text.toString();
        }
        if (choice.command() != null) {
            text.append("\nStart each replica with\n  " + Words.printable(choice.command()) + "\n");
        }
        if (choice.backend() != null) {
            text.append("\nSimulate it with\n  --backend " + Words.printable(quoted.apply(choice.backend()))
                    + (data == null ? " and the report's --data" : " --data " + Words.printable(quoted.apply(data)))
                    + "\n");
        }
        text.append(plan.prices().areKnown() ? "\nFrontier of cost against " : "\nWhat more replicas buy in ")
                .append(Words.latency(plan.demand().latency()) + "\n" + table(plan, plan.frontier()));
        if (plan.byHardware().size() > 1) {
            text.append("\nCheapest on each kind of hardware\n" + table(plan, plan.byHardware()));
        }
        boolean marked = plan.offers().stream().anyMatch(each -> !each.outside().isEmpty());
        return text.append(marked ? "  * not supported by the calibration\n" : "")
                .toString();
    }

    private static Map<String, String> answers(Planned plan) {
        Demand demand = plan.demand();
        var lines = new LinkedHashMap<String, String>();
        lines.put("SLO", slos(demand.slos()) + ", with Poisson arrivals.");
        if (plan.single() != null) {
            lines.put("One replica", "It " + holds(plan.single(), List.of()));
            Estimate measured = plan.subject().measuredLimit();
            if (measured != null && measured.interval() != null) {
                lines.put(
                        "Measured",
                        "The run's points alone put that limit near " + Words.number(measured.load()) + " "
                                + Answers.ninetyPercent(measured.interval())
                                + (measured.interval().high() < plan.single().surely()
                                        ? ", which is lower: measure again, for longer, before you rely on this plan."
                                        : ". The fit replays their very arrivals, which takes out most of their luck."));
            }
        }
        Planned.Multiple multiple = plan.subject().multiple();
        if (multiple != null) {
            lines.put("Multiple", multiple(multiple, plan.single()));
        }
        if (demand.requestsPerSecond() > 0) {
            lines.put(
                    "Demand",
                    Words.number(demand.requestsPerSecond()) + " requests/s ("
                            + Words.throughput(demand.outputTokensPerSecond()) + "), with at least "
                            + percent(demand.headroom()) + " headroom.");
        }
        if (plan.candidates().size() > 1 || !plan.rejections().isEmpty()) {
            lines.put("Searched", searched(plan));
        }
        String label = plan.prices().areKnown() ? "Cheapest" : "Replicas";
        Planned.Choice choice = plan.cheapest();
        if (choice == null) {
            lines.put(label, "None keeps the SLO.");
        } else {
            lines.put(
                    label,
                    deployment(plan, choice)
                            + toBeSure(plan, choice)
                            + plan.replicasAtRandom().stream()
                                    .mapToObj(count ->
                                            " Behind one that picks at random, and so does not spread the bursts, it takes "
                                                    + count + ".")
                                    .findAny()
                                    .orElse(""));
            lines.put(
                    "Headroom",
                    "With " + choice.offer().replicas() + ", " + headroom(plan, choice) + ": that "
                            + holds(
                                    choice.ceiling(),
                                    plan.single() == null
                                            ? List.of()
                                            : plan.single().outside()));
            List<String> unsaid = choice.offer().outside().stream()
                    .filter(doubt -> !choice.ceiling().outside().contains(doubt))
                    .toList();
            if (!unsaid.isEmpty()) {
                lines.put("Caution", "The calibration does not support this at the demand: " + reasons(unsaid));
            }
        }
        if (!plan.subject().notes().isEmpty()) {
            lines.put(
                    "The fit", Words.printable(String.join(". ", plan.subject().notes())) + ".");
        }
        return lines;
    }

    private static String multiple(Planned.Multiple multiple, @Nullable Ceiling single) {
        return "The demand is " + Words.number(multiple.times()) + " times the "
                + (single == null ? "rate" : "estimated " + Words.number(single.requestsPerSecond()) + " requests/s")
                + " of one replica of " + Words.printable(multiple.replica())
                + (single == null ? ", which holds no load." : ".")
                + (multiple.byDefault() ? " That GPU is the default; --backend gpu=...,tp=... names another." : "");
    }

    private static String headroom(Planned plan, Planned.Choice choice) {
        double sure = plan.headroomToBeSure(choice);
        return (sure < 0 ? "none" : percent(sure))
                + (choice.ceiling().interval() == null
                        ? ""
                        : " at the low end, " + percent(plan.headroom(choice)) + " by the estimate");
    }

    private static String holds(Ceiling ceiling, List<String> alreadySaid) {
        Interval interval = ceiling.interval();
        String rate = Words.number(ceiling.surely()) + " requests/s";
        String estimate = Words.number(ceiling.requestsPerSecond());
        String outside = ceiling.outside().isEmpty()
                ? ""
                : " The calibration does not support that rate"
                        + (ceiling.outside().equals(alreadySaid) ? " either." : ": " + reasons(ceiling.outside()));
        if (ceiling.limit() == Ceiling.Limit.MEASUREMENTS) {
            return "holds " + rate + " or more" + (interval == null ? "" : " (estimate " + estimate + " or more)")
                    + ". Beyond that, " + ceiling.limit().description() + "." + outside;
        }
        return (ceiling.outside().isEmpty() ? "holds " : "may hold ") + rate
                + (interval == null
                        ? ". Beyond that it "
                        : " (estimate " + estimate + ", 90% interval " + Words.number(interval.low()) + " to "
                                + Words.number(interval.high()) + "). Beyond its limit it ")
                + (ceiling.broken().isEmpty() ? "cannot work off a backlog" : "misses " + slos(ceiling.broken()))
                + ", as " + ceiling.limit().description() + "." + outside;
    }

    private static String reasons(List<String> outside) {
        return Words.printable(String.join("; ", outside)) + ".";
    }

    private static String searched(Planned plan) {
        var varied = new ArrayList<String>();
        BiConsumer<String, Function<Candidate, Object>> add = (name, setting) -> {
            List<String> values = plan.candidates().stream()
                    .map(setting)
                    .distinct()
                    .map(String::valueOf)
                    .toList();
            if (values.size() > 1) {
                varied.add(name + " " + String.join(", ", values));
            }
        };
        add.accept("gpu", Candidate::gpu);
        add.accept("tp", Candidate::tp);
        add.accept("max_num_seqs", Candidate::maxNumSeqs);
        add.accept("max_num_batched_tokens", Candidate::maxNumBatchedTokens);
        return (varied.isEmpty()
                        ? "One candidate."
                        : plan.candidates().size() + " candidates: " + String.join("; ", varied) + ".")
                + plan.rejections().entrySet().stream()
                        .map(reason -> " For " + reason.getValue() + ", " + Words.printable(reason.getKey()) + ".")
                        .collect(Collectors.joining());
    }

    private static String deployment(Planned plan, Planned.Choice choice) {
        Offer offer = choice.offer();
        Prices prices = plan.prices();
        return offer.replicas()
                + (plan.subject().hardwareKnown()
                        ? " x (" + offer.candidate().tp() + " x "
                                + offer.candidate().gpu() + ")"
                        : "")
                + (offer.replicas() > 1 ? " behind a " + plan.subject().routing() + " router" : "")
                + (prices.areKnown()
                        ? ", for " + Words.number(prices.perHour(offer)) + " an hour: "
                                + Words.number(prices.perMillionTokens(offer, plan.demand()))
                                + " a million output tokens."
                        : ".");
    }

    private static String toBeSure(Planned plan, Planned.Choice choice) {
        if (choice.ceiling().interval() == null) {
            return "";
        }
        OptionalLong sure = plan.replicasToBeSure(choice);
        if (sure.isEmpty()) {
            return " The measurements leave it open whether any number keeps the SLO.";
        }
        return sure.getAsLong() == choice.offer().replicas()
                ? " That is enough at the low end of the interval too"
                        + (choice.ceiling().outside().isEmpty()
                                ? "."
                                : ", but the interval leaves out the doubts below.")
                : " That is by the estimate; to be sure, take " + sure.getAsLong()
                        + ", which the low end of the interval needs.";
    }

    private static String table(Planned plan, List<Offer> offers) {
        var table = new TextTable<Offer>();
        if (plan.candidates().size() > 1) {
            if (plan.subject().hardwareKnown()) {
                table.left("GPU", offer -> offer.candidate().gpu())
                        .right("tp", offer -> Integer.toString(offer.candidate().tp()));
            }
            table.right("Batch cap", offer -> Integer.toString(offer.candidate().maxNumSeqs()))
                    .right("Budget", offer -> Integer.toString(offer.candidate().maxNumBatchedTokens()));
        }
        table.right("Replicas", offer -> Integer.toString(offer.replicas()));
        if (plan.prices().areKnown()) {
            table.right("Per hour", offer -> Words.number(plan.prices().perHour(offer)))
                    .right("Per M tokens", offer -> Words.number(plan.prices().perMillionTokens(offer, plan.demand())));
        }
        List<Latency> latencies = plan.demand().latencies();
        latencies.stream()
                .distinct()
                .forEach(latency -> table.right(
                        Words.latency(latency),
                        offer -> Words.duration(offer.latenciesMs().get(latencies.indexOf(latency)))));
        return table.left("", offer -> offer.outside().isEmpty() ? "" : "*").render(offers);
    }

    private static String slos(List<Slo> slos) {
        return slos.stream().map(Words::slo).collect(Collectors.joining(" and "));
    }

    private static String percent(double share) {
        return Math.round(100 * share) + "%";
    }
}
