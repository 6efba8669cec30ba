package dev.kneecap.analysis.kernel;

import dev.kneecap.analysis.BadInputException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The work of one timed call, whatever code does it.
 *
 * @param shape the kernel's sizes by name, in the order that they are shown
 * @param format of the weights or the KV cache; a layer has both, as in {@code bf16+f16}
 * @param context the cached tokens of each sequence; 0 for a kernel without a cache
 */
public record KernelCase(
        String kernel, String device, Map<String, Integer> shape, String format, int batch, int context, int threads) {
    public static final String LAYER = "layer";
    public static final String CUDA = "cuda";

    // The two kernels that measure the machine itself.
    public static final String BANDWIDTH = "bandwidth";
    public static final String FMA = "fma";

    public KernelCase {
        shape = Collections.unmodifiableMap(new LinkedHashMap<>(shape));
        BadInputException.require(batch >= 1, "the batch size must be at least 1, not " + batch);
        BadInputException.require(context >= 0, "the context cannot be " + context + " tokens");
        BadInputException.require(threads >= 1, "threads must be at least 1, not " + threads);
    }

    /** Reads what {@link #parameters} wrote. */
    public static KernelCase of(UnaryOperator<String> parameter) {
        try {
            Map<String, Integer> shape = new LinkedHashMap<>();
            Pattern.compile("(\\w+)=(\\S*)")
                    .matcher(parameter.apply("shape"))
                    .results()
                    .forEach(size -> shape.put(size.group(1), Integer.valueOf(size.group(2))));
            return new KernelCase(
                    parameter.apply("kernel"),
                    parameter.apply("device"),
                    shape,
                    parameter.apply("format"),
                    Integer.parseInt(parameter.apply("batch")),
                    Integer.parseInt(parameter.apply("context")),
                    Integer.parseInt(parameter.apply("threads")));
        } catch (NumberFormatException e) {
            throw new BadInputException("a size is not a whole number (" + e.getMessage() + ")", e);
        }
    }

    /** The case as JMH parameters. */
    public Map<String, String> parameters() {
        return Map.of(
                "kernel", kernel,
                "device", device,
                "shape", shapeText(),
                "format", format,
                "batch", Integer.toString(batch),
                "context", Integer.toString(context),
                "threads", Integer.toString(threads));
    }

    public int size(String name) {
        Integer size = shape.get(name);
        if (size == null) {
            throw new BadInputException("the shape of " + kernel + " has no " + name);
        }
        return size;
    }

    public String shapeText() {
        return shape.entrySet().stream().map(Object::toString).collect(Collectors.joining(" "));
    }

    public boolean onGpu() {
        return device.equals(CUDA);
    }

    public boolean isCeiling() {
        return kernel.equals(BANDWIDTH) || kernel.equals(FMA);
    }

    public KernelCase at(int otherBatch, int otherContext) {
        return new KernelCase(kernel, device, shape, format, otherBatch, otherContext, threads);
    }

    /** Such as {@code layer bf16+f16, context 1024, 2 threads}: all but the shape and the batch. */
    public String sweepName() {
        return (kernel + " " + format + (context > 0 ? ", context " + context : ""))
                + (threads > 1 ? ", " + threads + " threads" : "");
    }

    public String name() {
        return isCeiling() ? sweepName() : sweepName() + ", batch " + batch;
    }
}
