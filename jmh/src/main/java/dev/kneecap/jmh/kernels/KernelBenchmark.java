package dev.kneecap.jmh.kernels;

import dev.kneecap.analysis.kernel.KernelTiming;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.BenchmarkParams;

/** How long does one call of a kernel take, with its operands in main memory? */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(jvmArgsAppend = {"--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED"})
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls setUp.
public class KernelBenchmark {
    /** The system property that names the jar of another build, to take turns with. */
    static final String AGAINST = "kneecap.against";

    @Param("product")
    String kernel;

    @Param(KernelTiming.OURS)
    String implementation;

    @Param("cpu")
    String device;

    @Param("outputs=14336 inputs=4096")
    String shape;

    @Param("bf16")
    String format;

    @Param("1")
    int batch;

    @Param("0")
    int context;

    /** The kernel's own threads; JMH has one. */
    @Param("1")
    int threads;

    private Runnable work;

    @Setup
    public void setUp(BenchmarkParams parameters) {
        String against = System.getProperty(AGAINST);
        if (against == null) {
            time(new ReadyKernel(parameters::getParam));
        } else {
            time(new Turns(KernelBuild.in(Path.of(against)), parameters::getParam, threads));
        }
    }

    private <T extends Runnable & Supplier<Map<String, Double>>> void time(T timed) {
        work = timed;
        CallFacts.takeFrom(timed);
    }

    @Benchmark
    public void call() {
        work.run();
    }
}
