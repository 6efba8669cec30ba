package dev.kneecap.cli;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.engine.options.RunOptions;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tools.jackson.databind.node.JsonNodeFactory;

/** The options that say what to read off a curve, for every command that reports one. */
final class FindingOptions {
    @Option(
            names = "--latency",
            paramLabel = "NAME",
            description = "The latency on the y axis and in the power knee: ttft (default), tpot, e2e or stall. "
                    + "Add _mean, _p95 and so on for a statistic other than the median.")
    private @Nullable String latency;

    @Option(
            names = "--slo",
            paramLabel = "NAME=LIMIT",
            description = "A promise that the capacity must keep, such as ttft=5s or tpot_p95=50ms. Repeatable.")
    private List<String> slos = new ArrayList<>();

    Latency latency() {
        String name = latency;
        return name == null ? Latency.DEFAULT : BadInputException.at("--latency", () -> Latency.parse(name));
    }

    List<Slo> slos() {
        return slos.stream()
                .map(slo -> BadInputException.at("--slo", () -> Slo.parse(slo)))
                .toList();
    }

    void addTo(RunOptions options) {
        slos.forEach(options::slo);
        if (latency != null) {
            options.set("latency", JsonNodeFactory.instance.stringNode(latency));
        }
    }
}
