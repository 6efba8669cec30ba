package dev.kneecap.jmh.kernels.cuda;

import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.jmh.kernels.problem.Kernel;
import dev.kneecap.kernels.cuda.GpuLimits;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A kernel's cases on a GPU. An empty list takes the defaults, which are those that an engine's decode steps meet.
 *
 * @param sizes the model's, with the user's in their place
 * @param chosenSizes the names of the user's
 */
public record GpuCases(
        Map<String, Integer> sizes,
        Set<String> chosenSizes,
        List<String> formats,
        List<String> kvFormats,
        List<Integer> batches,
        List<Integer> contexts,
        boolean quick) {
    /** The size that makes attention's batch ragged. */
    static final String SHORTEST = "shortest";

    private static final String BF16 = "bf16";

    public static List<String> sizeNames(Kernel kernel) {
        return switch (kernel) {
            case ATTENTION ->
                Stream.concat(kernel.sizes().stream(), Stream.of(SHORTEST)).toList();
            case ROPE -> Kernel.ATTENTION.sizes();
            default -> kernel.sizes();
        };
    }

    /** Gives the operations of a call. Throws if the kernels do not take it. */
    public static long check(KernelCase work) {
        GpuLimits.checkBatch(work.batch());
        return work.isCeiling() ? 0 : GpuProblem.of(work).flops();
    }

    public Stream<KernelCase> of(Kernel kernel) {
        Map<String, Integer> shape = new LinkedHashMap<>();
        sizeNames(kernel).stream().filter(sizes::containsKey).forEach(name -> shape.put(name, sizes.get(name)));
        List<String> weights = or(formats, BF16);
        List<String> kv = or(kvFormats, BF16);
        return switch (kernel) {
            case BANDWIDTH, FMA -> Stream.of(one(kernel, shape, BF16, 1, 0));
            case ATTENTION ->
                Stream.concat(
                        grid(
                                kernel,
                                shape,
                                kv,
                                quick ? or(batches, 8) : or(batches, 1, 8, 64),
                                quick ? or(contexts, 8192) : or(contexts, 1024, 2048, 4096, 8192)),
                        furtherAttention(shape));
            case PRODUCT ->
                productShapes(shape)
                        .flatMap(each -> grid(
                                kernel, each, weights, quick ? or(batches, 1) : or(batches, 1, 8, 32, 64), List.of(0)));
            case LAYER -> {
                List<String> both = weights.stream()
                        .flatMap(each -> kv.stream().map(type -> each + "+" + type))
                        .toList();
                // A sweep for the knee, and one long context to give a cost table its slope.
                List<Integer> sweep = quick ? or(batches, 1, 8, 16) : or(batches, 1, 2, 4, 8, 16, 32, 64);
                yield Stream.concat(
                        grid(kernel, shape, both, sweep, or(contexts, 1024)),
                        grid(kernel, shape, both, or(batches, 8), or(contexts, 8192)));
            }
            case ROPE -> grid(kernel, shape, kv, or(batches, 8), List.of(0));
            default -> grid(kernel, shape, List.of(BF16), or(batches, 8), List.of(0));
        };
    }

    /** The other KV type and a ragged batch, unless the user chose the cases. */
    private Stream<KernelCase> furtherAttention(Map<String, Integer> shape) {
        if (quick || !kvFormats.isEmpty() || !batches.isEmpty() || !contexts.isEmpty() || shape.containsKey(SHORTEST)) {
            return Stream.empty();
        }
        Map<String, Integer> ragged = new LinkedHashMap<>(shape);
        ragged.put(SHORTEST, 128);
        return Stream.of(one(Kernel.ATTENTION, shape, "f16", 8, 8192), one(Kernel.ATTENTION, ragged, BF16, 32, 16384));
    }

    /** The layer's four products, unless the user chose one. */
    private Stream<Map<String, Integer>> productShapes(Map<String, Integer> chosen) {
        if (quick || chosenSizes.contains("outputs") || chosenSizes.contains("inputs")) {
            return Stream.of(chosen);
        }
        int hidden = size("hidden");
        int queries = size("heads") * size("head_size");
        return Stream.of(
                product(queries + 2 * size("kv_heads") * size("head_size"), hidden),
                product(hidden, queries),
                product(2 * size("ffn"), hidden),
                product(hidden, size("ffn")));
    }

    private int size(String name) {
        return Objects.requireNonNull(sizes.get(name));
    }

    private static Map<String, Integer> product(int outputs, int inputs) {
        Map<String, Integer> shape = new LinkedHashMap<>();
        shape.put("outputs", outputs);
        shape.put("inputs", inputs);
        return shape;
    }

    private static Stream<KernelCase> grid(
            Kernel kernel,
            Map<String, Integer> shape,
            List<String> formats,
            List<Integer> batches,
            List<Integer> contexts) {
        return formats.stream()
                .flatMap(format -> contexts.stream()
                        .flatMap(context -> batches.stream().map(batch -> one(kernel, shape, format, batch, context))));
    }

    private static KernelCase one(Kernel kernel, Map<String, Integer> shape, String format, int batch, int context) {
        return new KernelCase(kernel.key(), KernelCase.CUDA, shape, format.toLowerCase(Locale.ROOT), batch, context, 1);
    }

    private static List<String> or(List<String> chosen, String usual) {
        return chosen.isEmpty() ? List.of(usual) : chosen;
    }

    private static List<Integer> or(List<Integer> chosen, Integer... usual) {
        return chosen.isEmpty() ? List.of(usual) : chosen;
    }
}
