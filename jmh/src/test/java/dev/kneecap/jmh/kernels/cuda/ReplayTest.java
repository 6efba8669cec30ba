package dev.kneecap.jmh.kernels.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReplayTest {
    private static final Path STAND_IN =
            Path.of("../kernels/target/stand-in/libcuda.so").toAbsolutePath();
    private static final GpuProblem SWIGLU =
            GpuProblem.of(new KernelCase("swiglu", "cuda", Map.of("ffn", 64), "bf16", 3, 0, 1));

    @BeforeEach
    void useTheStandIn() {
        assumeTrue(Files.exists(STAND_IN.resolveSibling("cuda.h")), "needs g++ and nvcc");
        System.setProperty(CudaDevice.DRIVER, STAND_IN.toString());
    }

    @AfterEach
    void forgetIt() {
        System.clearProperty(CudaDevice.DRIVER);
    }

    /** SwiGLU, with something else launched in its place. */
    private record Altered(BiFunction<CudaDevice, Launches, Launches> change) implements GpuProblem {
        @Override
        public long bytes() {
            return SWIGLU.bytes();
        }

        @Override
        public long flops() {
            return SWIGLU.flops();
        }

        @Override
        public int rows() {
            return SWIGLU.rows();
        }

        @Override
        public double[] expected(int row) {
            return SWIGLU.expected(row);
        }

        @Override
        public Launches prepare(CudaDevice gpu, int copies) {
            return change.apply(gpu, SWIGLU.prepare(gpu, copies));
        }
    }

    @Test
    void aKernelThatWritesNothingOrOneWrongRowIsNotTimed() {
        Altered idle = new Altered((gpu, right) -> {
            // The right answer is there already, and must not count.
            right.call().accept(0);
            return new Launches(_ -> {}, right.output());
        });
        Altered middleRow = new Altered((gpu, right) -> new Launches(
                right.call().andThen(_ -> gpu.fill(right.output().slice(128, 128), (byte) 0)), right.output()));
        try (CudaDevice gpu = CudaDevice.open()) {
            assertThatThrownBy(() -> new Replay("idle", gpu, idle, 1, 1))
                    .hasMessage("idle is wrong: its error against the reference is NaN");
            assertThatThrownBy(() -> new Replay("row", gpu, middleRow, 1, 1)).hasMessageEndingWith("is 1.0");
        }
    }

    @Test
    void callsGoRoundTenTimesTheL2Cache() {
        List<Integer> turns = new ArrayList<>();
        Altered watched = new Altered((_, right) -> new Launches(right.call().andThen(turns::add), right.output()));
        try (CudaDevice gpu = CudaDevice.open()) {
            int copies = Replay.copies(gpu.properties(), watched);
            Replay replay = new Replay("swiglu", gpu, watched, copies, Replay.calls(copies));
            assertThat(turns.stream().distinct().count() * SWIGLU.bytes())
                    .isGreaterThanOrEqualTo(10 * gpu.properties().l2Bytes());
            assertThat(replay.msPerCall()).isEqualTo(0.25);
        }
    }

    @Test
    void aRaggedBatchFallsGeometrically() {
        assertThat(PagedKv.lengths(new KernelCase("attention", "cuda", Map.of("shortest", 10), "bf16", 3, 1000, 1)))
                .containsExactly(1000, 100, 10);
    }
}
