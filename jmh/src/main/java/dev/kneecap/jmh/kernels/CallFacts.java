package dev.kneecap.jmh.kernels;

import dev.kneecap.formats.kernel.JmhFile;
import dev.kneecap.jmh.kernels.problem.Problem;
import dev.kneecap.kernels.Team;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/**
 * Puts what the timed JVM knows about a call into JMH's results, so that the JSON stands alone. Allocation is counted
 * here because JMH's gc profiler adds JMH's own, which is far from zero when an iteration has only a few calls.
 */
public final class CallFacts implements InternalProfiler {
    /** JMH makes profilers itself, and runs one benchmark at a time in a JVM. */
    private static volatile @Nullable Tally current;

    /** The benchmark's side. */
    static final class Tally {
        private final Problem problem;
        private final String codePath;
        private final long[] workers;
        private long workersAllocated;
        private long allocated;
        private long calls;

        private Tally(Problem problem, String codePath) {
            this.problem = problem;
            this.codePath = codePath;
            workers = Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> thread.getName().startsWith(Team.THREAD_NAME))
                    .mapToLong(Thread::threadId)
                    .toArray();
        }

        void add(long allocatedBytes) {
            allocated += allocatedBytes;
            calls++;
        }

        private double takeAllocatedPerCall() {
            long total = Arrays.stream(Rotation.THREADS.getThreadAllocatedBytes(workers))
                    .sum();
            double perCall = (double) (allocated + total - workersAllocated) / calls;
            workersAllocated = total;
            allocated = 0;
            calls = 0;
            return perCall;
        }
    }

    static Tally start(Problem problem, String codePath) {
        Tally tally = new Tally(problem, codePath);
        current = tally;
        return tally;
    }

    @Override
    public String getDescription() {
        return "A kernel's code path, and the bytes, operations and allocation of a call";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {}

    @Override
    public List<ScalarResult> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        Tally tally = current;
        if (tally == null) {
            return List.of();
        }
        return List.of(
                fact(JmhFile.CODE_PATH + tally.codePath, 1, "#"),
                fact(JmhFile.BYTES, (double) tally.problem.bytes(), "B/op"),
                fact(JmhFile.FLOPS, (double) tally.problem.flops(), "FLOP/op"),
                fact(JmhFile.ALLOCATED, tally.takeAllocatedPerCall(), "B/op"));
    }

    private static ScalarResult fact(String label, double value, String unit) {
        return new ScalarResult(label, value, unit, AggregationPolicy.AVG);
    }
}
