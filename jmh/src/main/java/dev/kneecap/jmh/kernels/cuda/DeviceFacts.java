package dev.kneecap.jmh.kernels.cuda;

import dev.kneecap.formats.kernel.JmhFile;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/** Puts each iteration's device time into JMH's results, with the GPU's name and the size of the work. */
public final class DeviceFacts implements InternalProfiler {
    private static volatile @Nullable Tally current;

    /** The benchmark's side. */
    static final class Tally {
        private final CudaDevice.Properties gpu;
        private final GpuProblem problem;
        private DoubleSummaryStatistics ms = new DoubleSummaryStatistics();

        private Tally(CudaDevice.Properties gpu, GpuProblem problem) {
            this.gpu = gpu;
            this.problem = problem;
        }

        void add(double msPerCall) {
            ms.accept(msPerCall);
        }

        private List<ScalarResult> take() {
            double mean = ms.getAverage();
            ms = new DoubleSummaryStatistics();
            String path = "sm_" + gpu.capability() + (gpu.overlaps() ? " overlapped" : "");
            return List.of(
                    new ScalarResult(JmhFile.DEVICE_TIME, mean, "ms/op", AggregationPolicy.AVG),
                    new ScalarResult(JmhFile.GPU + gpu.name(), 1, "#", AggregationPolicy.AVG),
                    new ScalarResult(JmhFile.CODE_PATH + path, 1, "#", AggregationPolicy.AVG),
                    new ScalarResult(JmhFile.BYTES, (double) problem.bytes(), "B/op", AggregationPolicy.AVG),
                    new ScalarResult(JmhFile.FLOPS, (double) problem.flops(), "FLOP/op", AggregationPolicy.AVG));
        }
    }

    static Tally start(CudaDevice.Properties gpu, GpuProblem problem) {
        Tally tally = new Tally(gpu, problem);
        current = tally;
        return tally;
    }

    @Override
    public String getDescription() {
        return "A CUDA kernel's time by the device's own clock";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {}

    @Override
    public List<ScalarResult> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        return Optional.ofNullable(current).map(Tally::take).orElse(List.of());
    }
}
