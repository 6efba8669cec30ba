package dev.kneecap.jmh.kernels.cuda;

import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.analysis.kernel.KernelTiming;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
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
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;

/**
 * How long does one call of a kernel take on a GPU, with its operands out of L2? JMH's own score is the host's wait for
 * many calls. The answer is the device time that {@link DeviceFacts} reports.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(jvmArgsAppend = "--enable-native-access=ALL-UNNAMED")
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls setUp.
public class GpuBenchmark {
    @Param(KernelCase.CUDA)
    String device;

    @Param(KernelTiming.OURS)
    String implementation;

    @Param("attention")
    String kernel;

    @Param("heads=32 kv_heads=8 head_size=128 block_size=16")
    String shape;

    @Param("bf16")
    String format;

    @Param("8192")
    int context;

    @Param("8")
    int batch;

    @Param("1")
    int threads;

    private CudaDevice gpu;
    private Replay replay;
    private DeviceFacts.Tally tally;

    @Setup
    public void setUp(BenchmarkParams parameters) {
        KernelCase work = KernelCase.of(parameters::getParam);
        gpu = CudaDevice.open();
        GpuProblem problem = GpuProblem.of(work, gpu);
        int copies = Replay.copies(gpu.properties(), problem);
        replay = new Replay(work.name(), gpu, problem, copies, Replay.calls(copies));
        tally = DeviceFacts.start(gpu.properties(), problem);
    }

    @Benchmark
    public void replay() {
        tally.add(replay.msPerCall());
    }

    @TearDown
    public void tearDown() {
        gpu.close();
    }
}
