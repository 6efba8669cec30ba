package dev.kneecap.jmh.kernels;

import com.sun.management.OperatingSystemMXBean;
import dev.kneecap.analysis.BadInputException;
import dev.kneecap.kernels.attention.AttentionShape;
import java.lang.management.ManagementFactory;
import java.util.Locale;

/** The work that one timed call does: a new token for each of {@code batch} sequences of {@code context} tokens. */
public record AttentionStep(AttentionShape shape, int batch, int context) {
    /** About a minute of the scalar reference, which runs several times. */
    private static final double MAX_FLOPS = 1e11;

    public AttentionStep {
        BadInputException.require(batch >= 1, "the batch size must be at least 1, not " + batch);
        BadInputException.require(context >= 1, "the context must be at least 1 token, not " + context);
        String step = "batch " + batch + " at context " + context;
        BadInputException.require(
                (double) batch * context * shape.flopsPerToken() <= MAX_FLOPS,
                step + " is over the limit of 100 GFLOP a step; lower the batch size or the context");
        double bytes = batch * ((double) shape.blocksFor(context) * shape.blockBytes() + 8.0 * shape.queryFloats());
        long memory =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        BadInputException.require(
                bytes <= memory / 2.0,
                String.format(
                        Locale.ROOT,
                        "%s needs %.1f GB, over half of this machine's %.1f GB; lower the batch size or the context",
                        step,
                        bytes / 1e9,
                        memory / 1e9));
    }

    long kvBytes() {
        return shape.kvBytesPerToken() * batch * context;
    }

    long flops() {
        return shape.flopsPerToken() * batch * context;
    }
}
