package dev.kneecap.jmh.kernels;

import com.sun.management.OperatingSystemMXBean;
import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.engine.kernel.KernelCosts;
import dev.kneecap.jmh.kernels.cuda.GpuCases;
import dev.kneecap.jmh.kernels.problem.Kernel;
import dev.kneecap.jmh.kernels.problem.Problem;
import dev.kneecap.kernels.Team;
import dev.kneecap.kernels.product.SkinnyProduct;
import dev.kneecap.sim.batch.Deployment;
import dev.kneecap.sim.catalogue.Model;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Chooses the cases to time. An empty list takes each kernel's own defaults.
 *
 * @param model gives the sizes that {@code sizes} does not
 * @param formats of weights
 */
public record KernelSuite(
        List<String> kernels,
        String device,
        Model model,
        Map<String, Integer> sizes,
        List<String> formats,
        List<String> kvFormats,
        List<Integer> batches,
        List<Integer> contexts,
        List<Integer> threads,
        boolean quick) {
    /** Some seconds of a kernel, which runs a dozen times. */
    private static final double MAX_FLOPS = 1e12;

    /** Bounds a size, and a context, so that their products fit a long. */
    private static final int MAX_SIZE = 1 << 22;

    private static final int MAX_CASES = 1000;
    /** As in vLLM's optimised CPU backend. A core's prefetcher needs long reads, and a GPU does not. */
    private static final int CPU_BLOCK_SIZE = 128;

    private static final int SHORT_CONTEXT = 1024;
    private static final int LONG_CONTEXT = 8192;

    /** For each thread count, the ceilings and then the kernels. Refuses any that cannot be timed. */
    public List<KernelCase> cases() {
        BadInputException.require(
                device.equals("cpu") || onGpu(), "unknown --device '" + device + "'; the kernels run on: cpu, cuda");
        BadInputException.require(threads.isEmpty() || !onGpu(), "--threads is for --device cpu");
        List<Kernel> defaults = quick
                ? List.of(Kernel.ATTENTION, Kernel.PRODUCT, Kernel.LAYER)
                : Stream.of(Kernel.values())
                        .filter(kernel -> kernel != Kernel.SOFTMAX || !onGpu())
                        .toList();
        List<Kernel> wanted = Stream.concat(
                        Stream.of(Kernel.BANDWIDTH, Kernel.FMA),
                        or(kernels.stream().map(Kernel::parse).toList(), defaults).stream())
                .distinct()
                .toList();
        List<String> known = wanted.stream()
                .flatMap(kernel -> (onGpu() ? GpuCases.sizeNames(kernel) : kernel.sizes()).stream())
                .distinct()
                .toList();
        BadInputException.require(!known.isEmpty(), "--kernel names only ceilings, which every run measures");
        sizes.keySet()
                .forEach(name -> BadInputException.require(
                        known.contains(name),
                        "--shape has no size '" + name + "' for these kernels; use " + String.join(", ", known)));
        BadInputException.require(
                model.experts().count() == 0
                        || sizes.containsKey("ffn")
                        || !(known.contains("ffn") || (known.contains("outputs") && !sizes.containsKey("outputs"))),
                model.name()
                        + " is a mixture of experts, but product, swiglu and layer time a dense feed-forward block;"
                        + " choose other kernels, as in --kernel attention, or time one expert with --shape ffn="
                        + model.experts().size());
        List<KernelCase> cases = or(threads, List.of(1)).stream()
                .flatMap(count -> wanted.stream().flatMap(kernel -> cases(kernel, count)))
                .distinct()
                .limit(MAX_CASES + 1)
                .toList();
        BadInputException.require(cases.size() <= MAX_CASES, "that is over " + MAX_CASES + " cases; choose fewer");
        cases.forEach(KernelSuite::check);
        return cases;
    }

    private boolean onGpu() {
        return device.equals(KernelCase.CUDA);
    }

    private Stream<KernelCase> cases(Kernel kernel, int threadCount) {
        if (onGpu()) {
            return new GpuCases(allSizes(), sizes.keySet(), formats, kvFormats, batches, contexts, quick).of(kernel);
        }
        return formats(kernel).stream()
                .flatMap(format -> contexts(kernel).stream()
                        .flatMap(context -> batches(kernel, context).stream()
                                .map(batch -> new KernelCase(
                                        kernel.key(),
                                        device,
                                        shape(kernel),
                                        format.toLowerCase(Locale.ROOT),
                                        batch,
                                        context,
                                        threadCount))));
    }

    private Map<String, Integer> allSizes() {
        Map<String, Integer> all = new HashMap<>(KernelCosts.sizes(model));
        all.put("vocabulary", model.vocabularySize());
        all.put("block_size", onGpu() ? Deployment.DEFAULT_BLOCK_SIZE : CPU_BLOCK_SIZE);
        all.putAll(sizes);
        all.putIfAbsent("outputs", all.get("ffn"));
        all.putIfAbsent("inputs", all.get("hidden"));
        return all;
    }

    private Map<String, Integer> shape(Kernel kernel) {
        Map<String, Integer> all = allSizes();
        Map<String, Integer> shape = new LinkedHashMap<>();
        kernel.sizes().forEach(name -> shape.put(name, all.get(name)));
        return shape;
    }

    private List<String> formats(Kernel kernel) {
        return switch (kernel) {
            case ATTENTION -> or(kvFormats, quick ? List.of("f16") : List.of("f16", "bf16", "f32"));
            case PRODUCT ->
                or(formats, quick ? List.of("bf16", "q4_0") : List.of("f32", "bf16", "f16", "q8_0", "q4_0"));
            case LAYER ->
                or(formats, List.of("bf16")).stream()
                        .flatMap(weights ->
                                or(kvFormats, List.of("f16")).stream().map(kv -> weights + "+" + kv))
                        .toList();
            default -> List.of("f32");
        };
    }

    private List<Integer> contexts(Kernel kernel) {
        return switch (kernel) {
            case ATTENTION -> or(contexts, quick ? List.of(SHORT_CONTEXT) : List.of(SHORT_CONTEXT, LONG_CONTEXT));
            case LAYER -> or(contexts, List.of(SHORT_CONTEXT, LONG_CONTEXT));
            default -> List.of(0);
        };
    }

    private List<Integer> batches(Kernel kernel, int context) {
        return switch (kernel) {
            case BANDWIDTH, FMA -> List.of(1);
            case ATTENTION -> or(batches, List.of(1));
            case PRODUCT -> or(batches, quick ? List.of(1) : List.of(1, 8, 32));
            // A sweep for the knee, and one long context to give a cost table its slope.
            case LAYER ->
                or(
                        batches,
                        contexts.isEmpty() && context == LONG_CONTEXT
                                ? List.of(8)
                                : quick ? List.of(1, 8, 16) : List.of(1, 2, 4, 8, 16, 32, 64));
            default -> or(batches, List.of(8));
        };
    }

    private static <T> List<T> or(List<T> chosen, List<T> defaults) {
        return chosen.isEmpty() ? defaults : chosen;
    }

    private static void check(KernelCase work) {
        work.shape().forEach((name, size) -> within(name, size, MAX_SIZE));
        within("the batch size", work.batch(), SkinnyProduct.MAX_BATCH);
        within("threads", work.threads(), Team.MAX_THREADS);
        BadInputException.require(work.context() <= MAX_SIZE, "the context must be at most " + MAX_SIZE + " tokens");
        long flops;
        try {
            flops = work.onGpu() ? GpuCases.check(work) : Problem.of(work).flops();
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw new BadInputException(work.kernel() + ": " + e.getMessage(), e);
        }
        BadInputException.require(flops <= MAX_FLOPS, work.name() + " is over the limit of 1,000 GFLOP a call");
        if (!work.onGpu()) {
            checkMemory(work, Problem.of(work));
        }
    }

    private static void checkMemory(KernelCase work, Problem problem) {
        // While it is repacked, an operand is there twice; ggml's KV is there three times.
        long memory =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        BadInputException.require(
                problem.bytes() <= memory / 4,
                String.format(
                        Locale.ROOT,
                        "%s reads %.1f GB, over a quarter of this machine's %.1f GB",
                        work.name(),
                        problem.bytes() / 1e9,
                        memory / 1e9));
    }

    private static void within(String what, int value, int most) {
        BadInputException.require(value >= 1 && value <= most, what + " must be from 1 to " + most + ", not " + value);
    }
}
