package dev.kneecap.jmh.kernels.cuda;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What can be said of some cases on this machine's GPU without timing them. */
public final class GpuCheck {
    private GpuCheck() {}

    /** Throws unless the driver, a GPU and the compiled kernels are here, and every case fits in memory. */
    public static CudaDevice.Properties ready(List<KernelCase> cases) {
        try (CudaDevice gpu = CudaDevice.open()) {
            long free = gpu.freeBytes();
            kernels(cases).forEach(work -> {
                GpuProblem problem = GpuProblem.of(work);
                long bytes = problem.bytes() * Replay.copies(gpu.properties(), problem);
                BadInputException.require(
                        bytes <= free / 2,
                        String.format(
                                Locale.ROOT,
                                "%s needs %.1f GB, over half of the %.1f GB that are free on the GPU",
                                work.name(),
                                bytes / 1e9,
                                free / 1e9));
            });
            return gpu.properties();
        }
    }

    /** Runs each case in this JVM, and compares it with the reference. Throws at the first that is wrong. */
    public static void run(List<KernelCase> cases, Consumer<String> report) {
        // Open throughout, so that the context is not made anew for each case.
        try (CudaDevice held = CudaDevice.open()) {
            ready(cases);
            report.accept("Checking on " + held.properties().name() + ".");
            kernels(cases).forEach(work -> {
                String name = work.name() + " (" + work.shapeText() + ")";
                try (CudaDevice gpu = CudaDevice.open()) {
                    // Two calls, so that one overlaps the other.
                    double error = new Replay(name, gpu, GpuProblem.of(work), 1, 2).error;
                    report.accept(String.format(Locale.ROOT, "%s is right: error %.4f", name, error));
                }
            });
        }
    }

    private static Stream<KernelCase> kernels(List<KernelCase> cases) {
        return cases.stream().filter(work -> !work.isCeiling());
    }
}
