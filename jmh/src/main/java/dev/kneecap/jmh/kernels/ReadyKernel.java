package dev.kneecap.jmh.kernels;

import com.sun.management.HotSpotDiagnosticMXBean;
import dev.kneecap.analysis.Keyed;
import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.formats.kernel.JmhFile;
import dev.kneecap.jmh.kernels.ggml.Ggml;
import dev.kneecap.jmh.kernels.problem.AttentionProblem;
import dev.kneecap.jmh.kernels.problem.Contender;
import dev.kneecap.jmh.kernels.problem.Problem;
import dev.kneecap.kernels.Team;
import java.lang.foreign.Arena;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * One implementation of a case: compiled, checked, and ready to be timed. It shows only the JDK's types, so that it can
 * be called from another class loader.
 */
public final class ReadyKernel implements Runnable, Supplier<Map<String, Double>> {
    /** The system property that names ggml's folder. */
    static final String GGML = "kneecap.ggml";

    private final Problem problem;
    private final Rotation rotation;
    private final long[] workers;
    private long workersAllocated;
    private long allocated;
    private long calls;

    public ReadyKernel(UnaryOperator<String> parameter) {
        HotSpotDiagnosticMXBean jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        if (!Boolean.parseBoolean(jvm.getVMOption("UseFMA").getValue())) {
            // The JDK would compute each lane with BigDecimal, for hours.
            throw new IllegalStateException("this processor or JVM has no fused multiply-add, which the kernels need");
        }
        Set<Thread> others = Thread.getAllStackTraces().keySet();
        KernelCase work = KernelCase.of(parameter);
        problem = Problem.of(work);
        Implementation code = Keyed.parse(Implementation.class, parameter.apply("implementation"), "implementation");
        int copies = Rotation.copies(problem);
        List<Contender> contenders = switch (code) {
            case KNEECAP -> List.of(problem.kneecap(new Team(work.threads()), copies, Arena.global()));
            case SCALAR -> List.of(((AttentionProblem) problem).scalar(copies, Arena.global()));
            case GGML -> problem.ggml(new Ggml(Path.of(System.getProperty(GGML)), work.threads()), copies);
        };
        rotation = Rotation.fastest(contenders, copies);
        if (code != Implementation.GGML) {
            rotation.settle();
        }
        rotation.verify(problem, work.batch(), code.tolerance);
        workers = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith(Team.THREAD_NAME) && !others.contains(thread))
                .mapToLong(Thread::threadId)
                .toArray();
    }

    /** One call. */
    @Override
    public void run() {
        allocated += rotation.call();
        calls++;
    }

    /**
     * The facts of the calls since they were last asked for, under {@link JmhFile}'s labels. Allocation is counted here
     * because JMH's gc profiler adds JMH's own, which is far from zero when an iteration has only a few calls.
     */
    @Override
    public Map<String, Double> get() {
        long total =
                Arrays.stream(Rotation.THREADS.getThreadAllocatedBytes(workers)).sum();
        double perCall = (double) (allocated + total - workersAllocated) / calls;
        workersAllocated = total;
        allocated = 0;
        calls = 0;
        return Map.of(
                JmhFile.CODE_PATH + rotation.contender.codePath(),
                1.0,
                JmhFile.BYTES,
                (double) problem.bytes(),
                JmhFile.FLOPS,
                (double) problem.flops(),
                JmhFile.ALLOCATED,
                perCall);
    }
}
