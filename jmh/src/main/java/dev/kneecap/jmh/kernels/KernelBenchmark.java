package dev.kneecap.jmh.kernels;

import com.sun.management.HotSpotDiagnosticMXBean;
import dev.kneecap.analysis.Keyed;
import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.analysis.kernel.KernelTiming;
import dev.kneecap.jmh.kernels.ggml.Ggml;
import dev.kneecap.jmh.kernels.problem.AttentionProblem;
import dev.kneecap.jmh.kernels.problem.Contender;
import dev.kneecap.jmh.kernels.problem.Problem;
import dev.kneecap.kernels.Team;
import java.lang.foreign.Arena;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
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
    /** The system property that names ggml's folder. */
    static final String GGML = "kneecap.ggml";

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

    private Rotation rotation;
    private CallFacts.Tally tally;

    @Setup
    public void setUp(BenchmarkParams parameters) {
        HotSpotDiagnosticMXBean jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        if (!Boolean.parseBoolean(jvm.getVMOption("UseFMA").getValue())) {
            // The JDK would compute each lane with BigDecimal, for hours.
            throw new IllegalStateException("this processor or JVM has no fused multiply-add, which the kernels need");
        }
        Problem problem = Problem.of(KernelCase.of(parameters::getParam));
        Implementation code = Keyed.parse(Implementation.class, implementation, "implementation");
        int copies = Rotation.copies(problem);
        List<Contender> contenders = switch (code) {
            case KNEECAP -> List.of(problem.kneecap(new Team(threads), copies, Arena.global()));
            case SCALAR -> List.of(((AttentionProblem) problem).scalar(copies, Arena.global()));
            case GGML -> problem.ggml(new Ggml(Path.of(System.getProperty(GGML)), threads), copies);
        };
        rotation = Rotation.fastest(contenders, copies);
        if (code != Implementation.GGML) {
            rotation.settle();
        }
        rotation.verify(problem, batch, code.tolerance);
        tally = CallFacts.start(problem, rotation.contender.codePath());
    }

    @Benchmark
    public void call() {
        tally.add(rotation.call());
    }
}
