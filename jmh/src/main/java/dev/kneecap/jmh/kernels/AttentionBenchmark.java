package dev.kneecap.jmh.kernels;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.ThreadMXBean;
import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.attention.AttentionShape;
import dev.kneecap.kernels.attention.DecodeAttention;
import java.lang.foreign.Arena;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** How long does one decode step of attention take on one thread, with its KV in main memory? */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(jvmArgsAppend = "--add-modules=jdk.incubator.vector")
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls setUp.
public class AttentionBenchmark {
    static final long POOL_BYTES = 512 << 20;

    private static final Duration JIT_PATIENCE = Duration.ofSeconds(20);
    private static final ThreadMXBean THREADS = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

    @Param
    Implementation implementation;

    @Param("1")
    int batch;

    @Param("1024")
    int context;

    @Param("32")
    int queryHeads;

    @Param("8")
    int kvHeads;

    @Param("128")
    int headSize;

    @Param("128")
    int blockSize;

    @Param("F16")
    Precision kvType;

    private AttentionData data;
    private DecodeAttention kernel;

    /**
     * Totals over an iteration's calls. Allocation is counted here because JMH's gc profiler adds JMH's own, which is far
     * from zero when an iteration has only a few calls.
     */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Totals {
        public long allocatedBytes;
        public long vectorBits;
        public long calls;

        @Setup(Level.Iteration)
        public void reset() {
            allocatedBytes = 0;
            vectorBits = 0;
            calls = 0;
        }
    }

    @Setup
    public void setUp() {
        HotSpotDiagnosticMXBean jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        if (!Boolean.parseBoolean(jvm.getVMOption("UseFMA").getValue())) {
            // The JDK would compute each lane with BigDecimal, for hours.
            throw new IllegalStateException("this processor or JVM has no fused multiply-add, which the kernels need");
        }
        AttentionShape shape = new AttentionShape(queryHeads, kvHeads, headSize, blockSize, kvType);
        compile(shape);
        data = new AttentionData(new AttentionStep(shape, batch, context), POOL_BYTES, Arena.global());
        kernel = implementation.attention(data.cache);
        data.verify(kernel);
    }

    /**
     * Vectors are heap objects until the JIT has compiled their loops, which can outlast any fixed warm-up. So this
     * runs a small step until it stops allocating. If it never does, the result's allocation says so.
     */
    private void compile(AttentionShape shape) {
        data = new AttentionData(new AttentionStep(shape, 1, Math.min(context, 2 * blockSize)), 1, Arena.global());
        kernel = implementation.attention(data.cache);
        long deadline = System.nanoTime() + JIT_PATIENCE.toNanos();
        Totals totals = new Totals();
        do {
            totals.reset();
            attend(totals);
        } while (totals.allocatedBytes > 0 && System.nanoTime() < deadline);
    }

    @Benchmark
    public void attend(Totals totals) {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        data.attendNext(kernel);
        totals.allocatedBytes += THREADS.getCurrentThreadAllocatedBytes() - before;
        totals.vectorBits += kernel.vectorBits();
        totals.calls++;
    }
}
