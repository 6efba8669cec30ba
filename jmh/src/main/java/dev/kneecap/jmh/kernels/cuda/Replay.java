package dev.kneecap.jmh.kernels.cuda;

import dev.kneecap.jmh.kernels.problem.OutputCheck;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.CudaGraph;
import java.util.stream.IntStream;

/** A graph of calls that take the copies of their operands in turn. It exists only if its output was right. */
final class Replay {
    /** The operands of a replay are this many times the L2 cache, so each has left it by its next turn. */
    static final int POOL_OVER_L2 = 10;

    private static final int MAX_COPIES = 8192;

    /** Enough that starting the graph is a small part of its time. */
    private static final int MIN_CALLS = 16;

    final double error;
    private final CudaGraph graph;
    private final int calls;

    /** @throws IllegalStateException if the output is wrong */
    Replay(String name, CudaDevice gpu, GpuProblem problem, int copies, int calls) {
        Launches launches = problem.prepare(gpu, copies);
        this.calls = calls;
        graph = gpu.capture(
                () -> IntStream.range(0, calls).map(call -> call % copies).forEach(launches.call()));
        // All ones is a NaN, which shows up any element that the kernel skips.
        gpu.fill(launches.output(), (byte) 0xFF);
        graph.launch();
        launches.reveal().run();
        double[] got = problem.values(gpu.download(launches.output()));
        IntStream everyRow = IntStream.range(0, problem.rows()).parallel();
        error = OutputCheck.require(name, got, problem.rows(), everyRow, problem::expected, problem.tolerance());
    }

    static int copies(CudaDevice.Properties gpu, GpuProblem problem) {
        return problem.bytes() == 0
                ? 1
                : Math.clamp(Math.ceilDiv(POOL_OVER_L2 * gpu.l2Bytes(), problem.bytes()), 1, MAX_COPIES);
    }

    static int calls(int copies) {
        return copies * Math.ceilDiv(MIN_CALLS, copies);
    }

    double msPerCall() {
        return graph.timeMs() / calls;
    }
}
