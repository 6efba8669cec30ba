package dev.kneecap.cli;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Option;

/** The options that say what to read off a curve, for every command that reports one. */
final class FindingOptions {
    @Option(
            names = "--latency",
            paramLabel = "NAME",
            description = "The latency on the y axis and in the power knee: ttft (default), tpot, e2e or stall. "
                    + "Add _mean, _p95 and so on for a statistic other than the median.")
    private String latency = Latency.DEFAULT.key();

    @Option(
            names = "--slo",
            paramLabel = "NAME=LIMIT",
            description = "A promise that the capacity must keep, such as ttft=5s or tpot_p95=50ms. Repeatable.")
    private List<String> slos = new ArrayList<>();

    Latency latency() {
        return parse("--latency", latency, Latency::parse);
    }

    List<Slo> slos() {
        return slos.stream().map(slo -> parse("--slo", slo, Slo::parse)).toList();
    }

    private static <T> T parse(String option, String text, Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (BadInputException e) {
            throw e.at(option);
        }
    }
}
