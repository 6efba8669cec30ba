package dev.kneecap.cli;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.analysis.kernel.KernelComparison;
import dev.kneecap.analysis.kernel.KernelResults;
import dev.kneecap.engine.kernel.KernelFiles;
import dev.kneecap.formats.kernel.JmhFile;
import dev.kneecap.formats.kernel.KernelJson;
import dev.kneecap.jmh.kernels.KernelSuite;
import dev.kneecap.jmh.kernels.KernelTimer;
import dev.kneecap.jmh.kernels.cuda.GpuCheck;
import dev.kneecap.jmh.kernels.cuda.TorchBaseline;
import dev.kneecap.jmh.kernels.problem.Kernel;
import dev.kneecap.reports.console.KernelTables;
import dev.kneecap.sim.catalogue.Catalogue;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import tools.jackson.databind.node.ObjectNode;

/** {@code kneecap kernels}. */
@Command(
        name = "kernels",
        description = {
            "Times the decode kernels with JMH, beside this machine's measured ceilings.",
            "Each is checked against a reference first, and reads its operands from main memory. The whole suite takes about three minutes."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  kneecap kernels --quick",
            "  kneecap kernels --kernel product --format q4_0 --batch 1,8 --threads 1,4",
            "  kneecap kernels --kernel attention --shape heads=28,kv_heads=4 --ggml DIR",
            "  kneecap kernels --kernel layer --batch 1,8 --against before.jar",
            "  kneecap kernels --device cuda --torch python3",
            "  kneecap kernels --kernel layer --output layer.json",
            "  kneecap run --backend kind=sim,kernels=layer.json"
        },
        mixinStandardHelpOptions = true,
        sortOptions = false)
final class KernelsCommand implements Callable<Integer> {
    @Option(
            names = "--kernel",
            split = ",",
            paramLabel = "KERNEL",
            completionCandidates = KernelNames.class,
            description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
    private List<String> kernels = new ArrayList<>();

    @Option(names = "--device", paramLabel = "NAME", description = "Where the kernels run: cpu or cuda. Default: cpu.")
    private String device = "cpu";

    @Option(
            names = "--model",
            completionCandidates = ModelNames.class,
            paramLabel = "MODEL",
            description = "The catalogue model, or config.json, that gives the shapes. Default: llama-3.1-8b.")
    private String model = Catalogue.DEFAULT_MODEL;

    @Option(
            names = "--shape",
            split = ",",
            paramLabel = "SIZE=N",
            description =
                    "Replaces the model's hidden, ffn, heads, kv_heads, head_size or vocabulary, the KV block_size (128, or 16 with cuda), or a product's outputs and inputs (ffn and hidden).")
    private Map<String, Integer> sizes = new LinkedHashMap<>();

    @Option(
            names = "--format",
            split = ",",
            paramLabel = "TYPE",
            description = "Of weights: f32, bf16, f16, q8_0, q4_0.")
    private List<String> formats = new ArrayList<>();

    @Option(names = "--kv-type", split = ",", paramLabel = "TYPE", description = "Of the KV cache: f32, bf16, f16.")
    private List<String> kvFormats = new ArrayList<>();

    @Option(
            names = "--batch",
            split = ",",
            paramLabel = "N",
            description = "Batch sizes. Each kernel has its own default.")
    private List<Integer> batches = new ArrayList<>();

    @Option(
            names = "--context",
            split = ",",
            paramLabel = "TOKENS",
            description = "Cached tokens of each sequence. Default: 1024,8192.")
    private List<Integer> contexts = new ArrayList<>();

    @Option(names = "--threads", split = ",", paramLabel = "N", description = "Thread counts. Default: 1.")
    private List<Integer> threads = new ArrayList<>();

    @Option(
            names = "--against",
            paramLabel = "FILE.jar",
            description =
                    "Another build of the CPU kernels, from scripts/build-kernels. It takes turns with this one, which shows far smaller changes than two runs do.")
    private @Nullable Path against;

    @Option(
            names = "--ggml",
            paramLabel = "DIR",
            description = "Also time ggml, from the shared libraries in this folder.")
    private @Nullable Path ggml;

    @Option(
            names = "--torch",
            paramLabel = "PYTHON",
            description = "With cuda: also time PyTorch and its cuBLAS, in this interpreter.")
    private @Nullable String torch;

    @Option(names = "--check", description = "With cuda: only compare each case with the reference, and time nothing.")
    private boolean check;

    @Option(names = "--quick", description = "Fewer cases and shorter iterations: under a minute.")
    private boolean quick;

    @Option(
            names = "--forks",
            paramLabel = "N",
            description =
                    "JVMs to time each row in. Default: 5 with --against, 3 for CPU kernels that you name, else 1.")
    private @Nullable Integer forks;

    @Option(names = "--jvm-arg", paramLabel = "OPTION", description = "An option for the timed JVMs. Repeatable.")
    private List<String> jvmArgs = new ArrayList<>();

    @Option(
            names = "--output",
            paramLabel = "FILE.json",
            description =
                    "Where JMH's JSON goes; the chart goes beside it. Default: kernels.json, or the next free name.")
    private @Nullable Path output;

    @Option(names = "--json", description = "Print one JSON document instead of the tables.")
    private boolean json;

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec spec;

    static final class KernelNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Stream.of(Kernel.values())
                    .filter(kernel -> !kernel.isCeiling())
                    .map(Kernel::key)
                    .iterator();
        }
    }

    static final class ModelNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Catalogue.modelNames().iterator();
        }
    }

    @Override
    public Integer call() {
        List<KernelCase> cases = new KernelSuite(
                        kernels,
                        device,
                        Catalogue.model(model),
                        sizes,
                        formats,
                        kvFormats,
                        batches,
                        contexts,
                        threads,
                        quick)
                .cases();
        BadInputException.require(
                cases.getFirst().onGpu() || (torch == null && !check), "--torch and --check are for --device cuda");
        if (check) {
            BadInputException.require(
                    !json && output == null && torch == null,
                    "--check times nothing, so it takes no --json, --output or --torch");
            GpuCheck.run(cases, spec.commandLine().getOut()::println);
            return 0;
        }
        KernelTimer timer = new KernelTimer(
                quick, Objects.requireNonNullElse(forks, usualForks(cases.getFirst())), jvmArgs, ggml, against);
        KernelFiles files = KernelFiles.at(output);
        PrintWriter err = spec.commandLine().getErr();

        TorchBaseline baseline = torch == null ? null : new TorchBaseline(torch, cases);
        KernelResults results = timer.time(cases, err::println, against == null ? files::save : files::savePair);
        if (baseline != null) {
            baseline.time(err::println, files::addGpuRow);
            results = files.read();
        }
        print(results, against == null ? null : KernelComparison.of(JmhFile.read(files.against()), results));
        err.println("Wrote " + files.json() + (against == null ? "" : " and, for the other build, " + files.against()));
        try {
            files.draw(results);
            err.println("Wrote " + files.chart());
        } catch (UncheckedIOException e) {
            // A host without fonts still has its timings.
            err.println("kneecap: warning: " + e.getMessage());
        }
        return 0;
    }

    /** Whoever names a kernel is working on it, and one JVM's luck with the JIT can hide a large change. */
    private int usualForks(KernelCase work) {
        if (against != null) {
            return quick ? 3 : 5;
        }
        return kernels.isEmpty() || quick || work.onGpu() ? 1 : 3;
    }

    private void print(KernelResults results, @Nullable KernelComparison comparison) {
        List<Findings> knees =
                results.batchSweeps(row -> row.isOurs() && row.work().kernel().equals(KernelCase.LAYER)).stream()
                        .map(curve -> Findings.of(curve, KernelResults.STEP_TIME, List.of()))
                        .toList();
        PrintWriter out = spec.commandLine().getOut();
        if (json) {
            ObjectNode document = KernelJson.results(results, knees);
            if (comparison != null) {
                document.set("against", KernelJson.comparison(comparison, null));
            }
            out.print(document.toPrettyString() + "\n");
        } else {
            out.print(KernelTables.results(results, knees));
            out.print(
                    comparison == null
                            ? ""
                            : "\n" + KernelTables.comparison(comparison, String.valueOf(against), "this build"));
        }
        out.flush();
    }
}
