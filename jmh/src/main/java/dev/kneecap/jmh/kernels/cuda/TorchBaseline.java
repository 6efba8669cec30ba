package dev.kneecap.jmh.kernels.cuda;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.analysis.kernel.KernelTiming;
import dev.kneecap.jmh.kernels.problem.Kernel;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.openjdk.jmh.util.ListStatistics;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** PyTorch's attention, cuBLAS and layer on the same cases, timed by {@code torch_baseline.py} in one process. */
public final class TorchBaseline {
    private static final Set<String> KERNELS = Set.of(Kernel.ATTENTION.key(), Kernel.PRODUCT.key(), KernelCase.LAYER);

    /** Marks the script's own lines among PyTorch's. */
    private static final String RESULT = "kneecap-result ";

    private final String python;
    private final CudaDevice.Properties gpu;
    private final List<KernelCase> cases;

    /** Refuses a Python that has no PyTorch, or one that sees no GPU. */
    public TorchBaseline(String python, List<KernelCase> cases) {
        this.python = python;
        this.cases =
                cases.stream().filter(work -> KERNELS.contains(work.kernel())).toList();
        gpu = GpuCheck.ready(cases);
        run(List.of(), _ -> {}).ifPresent(failure -> {
            throw new BadInputException("--torch " + python + ": " + failure);
        });
    }

    /** Gives each row as it comes. A case that PyTorch cannot do, or does wrong, has a note and no row. */
    public void time(Consumer<String> progress, Consumer<KernelTiming> rows) {
        progress.accept("Timing PyTorch on " + cases.size() + " cases...");
        run(cases, result -> {
                    KernelCase work = cases.get(result.required("case").asInt());
                    if (result.has("skipped")) {
                        progress.accept("PyTorch has no timing of " + work.name() + ": "
                                + result.required("skipped").asString());
                    } else {
                        rows.accept(row(work, result));
                    }
                })
                .ifPresent(failure -> progress.accept("kneecap: warning: PyTorch stopped early: " + failure));
    }

    private static KernelTiming row(KernelCase work, JsonNode result) {
        List<Double> ms =
                result.required("ms").valueStream().map(JsonNode::asDouble).toList();
        GpuProblem problem = GpuProblem.of(work);
        return new KernelTiming(
                work,
                result.required("implementation").asString(),
                result.required("path").asString(),
                List.of(ms),
                List.of(),
                new ListStatistics(ms.stream().mapToDouble(each -> each).toArray()).getMeanErrorAt(0.999),
                (double) problem.bytes(),
                (double) problem.flops(),
                Double.NaN);
    }

    private Map<String, Object> request(KernelCase work) {
        int copies = Replay.copies(gpu, GpuProblem.of(work));
        int[] lengths = work.context() == 0 ? new int[work.batch()] : PagedKv.lengths(work);
        return Map.of(
                "kernel",
                work.kernel(),
                "shape",
                work.shape(),
                "format",
                work.format(),
                "lengths",
                lengths,
                "copies",
                copies,
                "calls",
                Replay.calls(copies));
    }

    /** Gives the script's last words if it failed. */
    private Optional<String> run(List<KernelCase> wanted, Consumer<JsonNode> results) {
        Process process;
        try {
            process = new ProcessBuilder(python, "-c", script())
                    .redirectErrorStream(true)
                    .start();
        } catch (IOException e) {
            return Optional.of("it cannot be run");
        }
        try (BufferedReader output = process.inputReader(StandardCharsets.UTF_8)) {
            send(wanted, process);
            String last = "no reason given";
            boolean done = false;
            for (String line; (line = output.readLine()) != null; ) {
                if (line.equals(RESULT + "done")) {
                    done = true;
                } else if (line.startsWith(RESULT)) {
                    results.accept(JsonMapper.shared().readTree(line.substring(RESULT.length())));
                } else if (!line.isBlank()) {
                    last = line;
                }
            }
            return done ? Optional.empty() : Optional.of(last);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            process.destroy();
        }
    }

    private void send(List<KernelCase> wanted, Process process) {
        try (OutputStream input = process.getOutputStream()) {
            input.write(JsonMapper.shared()
                    .writeValueAsBytes(wanted.stream().map(this::request).toList()));
        } catch (IOException _) {
            // It has stopped already, and its output says why.
        }
    }

    private static String script() {
        try (InputStream in = Objects.requireNonNull(TorchBaseline.class.getResourceAsStream("torch_baseline.py"))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
