package dev.kneecap.cli;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.jmh.kernels.AttentionStep;
import dev.kneecap.jmh.kernels.AttentionTimer;
import dev.kneecap.jmh.kernels.KernelTiming;
import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.attention.AttentionShape;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code kneecap kernels}. */
@Command(
        name = "kernels",
        description = {
            "Times paged decode attention on this machine's CPU, with JMH.",
            "Each batch size runs on the Vector API kernel and on the scalar reference, on one thread, with the KV"
                    + " cache in main memory. The default shape is a layer of Llama-3.1-8B."
        },
        footer = {
            "%nExamples:",
            "  kneecap kernels --quick",
            "  kneecap kernels --batch 1,8 --context 8192 --kv-type bf16 --json",
            "  kneecap kernels --heads 28 --kv-heads 4 --jvm-arg=-XX:MaxVectorSize=16"
        },
        sortOptions = false,
        showDefaultValues = true)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class KernelsCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Option(
            names = "--batch",
            split = ",",
            paramLabel = "N",
            description = "Batch sizes.%n  Default: 1,4,16,32, or 1,4 with --quick")
    @Nullable
    List<Integer> batches;

    @Option(names = "--context", paramLabel = "TOKENS", description = "Cached tokens of each sequence.")
    int context = 1024;

    @Option(names = "--heads", paramLabel = "N", description = "Query heads.")
    int queryHeads = 32;

    @Option(names = "--kv-heads", paramLabel = "N", description = "KV heads; must divide the query heads.")
    int kvHeads = 8;

    @Option(names = "--head-size", paramLabel = "N", description = "Head size: a multiple of 32, up to 256.")
    int headSize = 128;

    @Option(names = "--block-size", paramLabel = "TOKENS", description = "KV block size: a multiple of 32, up to 256.")
    int blockSize = 128;

    @Option(names = "--kv-type", paramLabel = "TYPE", description = "KV format: f32, f16 or bf16.")
    String kvType = "f16";

    @Option(names = "--quick", description = "Take fewer and shorter iterations, with wider errors.")
    boolean quick;

    @Option(names = "--forks", paramLabel = "N", description = "JVMs to time each row in.")
    int forks = 1;

    @Option(names = "--jvm-arg", paramLabel = "OPTION", description = "An option for the timed JVMs. May be repeated.")
    @Nullable
    List<String> jvmArgs;

    @Option(names = "--json", description = "Print one JSON document instead of the table.")
    boolean json;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @Override
    public Integer call() {
        AttentionShape shape = shape();
        List<Integer> sizes = Objects.requireNonNullElse(batches, quick ? List.of(1, 4) : List.of(1, 4, 16, 32));
        BadInputException.require(!sizes.isEmpty(), "--batch needs at least one size");
        List<AttentionStep> steps = sizes.stream()
                .distinct()
                .map(batch -> new AttentionStep(shape, batch, context))
                .toList();
        AttentionTimer timer = new AttentionTimer(quick, forks, Objects.requireNonNullElse(jvmArgs, List.of()));

        List<KernelTiming> rows = new ArrayList<>();
        PrintWriter err = spec.commandLine().getErr();
        for (int i = 0; i < steps.size(); i++) {
            err.println("Timing batch " + steps.get(i).batch() + " (" + (i + 1) + " of " + steps.size() + ")...");
            rows.addAll(timer.time(steps.get(i)));
        }
        KernelReport report = KernelReport.of(shape, context, timer, rows);
        spec.commandLine().getOut().println(json ? report.json() : report.table());
        return 0;
    }

    private AttentionShape shape() {
        Precision precision = Arrays.stream(Precision.values())
                .filter(type -> type.key().equalsIgnoreCase(kvType))
                .findFirst()
                .orElseThrow(() -> new BadInputException("unknown --kv-type '" + kvType + "'; use f32, f16 or bf16"));
        try {
            return new AttentionShape(queryHeads, kvHeads, headSize, blockSize, precision);
        } catch (IllegalArgumentException e) {
            throw new BadInputException(String.valueOf(e.getMessage()), e);
        }
    }
}
