package dev.kneecap.jmh.kernels;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.kernels.attention.AttentionShape;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/**
 * Times attention with JMH. The calling JVM does not need the Vector API.
 *
 * @param quick whether to take fewer and shorter iterations
 * @param forks the JVMs that each row is measured in
 * @param jvmArgs options for those JVMs, which inherit none from this one
 */
public record AttentionTimer(boolean quick, int forks, List<String> jvmArgs) {
    /** The bytes of KV that timed calls rotate through, at least. */
    public static final long POOL_BYTES = AttentionBenchmark.POOL_BYTES;

    public AttentionTimer {
        BadInputException.require(forks >= 1, "forks must be at least 1, not " + forks);
        jvmArgs = List.copyOf(jvmArgs);
    }

    /** The scalar reference's row, then the vector kernel's. Throws if the vector kernel's result is wrong. */
    public List<KernelTiming> time(AttentionStep step) {
        ForkTiming vector = ForkTiming.measure(options(Implementation.VECTOR, step));
        ForkTiming scalar = ForkTiming.measure(options(Implementation.SCALAR, step));
        return List.of(
                KernelTiming.of(Implementation.SCALAR, step, scalar, scalar.timeMs()),
                KernelTiming.of(Implementation.VECTOR, step, vector, scalar.timeMs()));
    }

    private Options options(Implementation implementation, AttentionStep step) {
        AttentionShape shape = step.shape();
        TimeValue iteration = TimeValue.milliseconds(quick ? 100 : 200);
        return new OptionsBuilder()
                .include(Pattern.quote(AttentionBenchmark.class.getName() + "."))
                .param("implementation", implementation.name())
                .param("batch", Integer.toString(step.batch()))
                .param("context", Integer.toString(step.context()))
                .param("queryHeads", Integer.toString(shape.queryHeads()))
                .param("kvHeads", Integer.toString(shape.kvHeads()))
                .param("headSize", Integer.toString(shape.headSize()))
                .param("blockSize", Integer.toString(shape.blockSize()))
                .param("kvType", shape.kvType().name())
                .forks(forks)
                .jvmArgs(Stream.concat(Stream.of("-XX:+UseSerialGC"), jvmArgs.stream())
                        .toArray(String[]::new))
                .warmupIterations(4)
                .warmupTime(iteration)
                .measurementIterations(quick ? 5 : 10)
                .measurementTime(iteration)
                .shouldFailOnError(true)
                .build();
    }
}
