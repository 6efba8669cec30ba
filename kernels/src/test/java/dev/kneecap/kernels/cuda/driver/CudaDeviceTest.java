package dev.kneecap.kernels.cuda.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("cuda")
class CudaDeviceTest {
    private static final Optional<byte[]> IMAGE = Optional.of(new byte[1]);

    @Test
    void theBuildCompilesTheKernelsWhereThereIsAToolkit() {
        assumeTrue(Files.exists(TestGpu.STAND_IN.resolveSibling("cuda.h")), "no CUDA toolkit");
        byte[] image = FatBinary.read().orElseThrow();
        assertThat(MemorySegment.ofArray(image).get(ValueLayout.JAVA_INT_UNALIGNED, 0))
                .isEqualTo(0xBA55ED50);
    }

    @Test
    void namesEachThingThatIsMissing() {
        assertThatThrownBy(() -> CudaDevice.open("libabsent.so", IMAGE))
                .hasMessage("no NVIDIA driver was found (libabsent.so cannot be loaded)");
        assertThatThrownBy(() -> CudaDevice.open("libabsent.so", Optional.empty()))
                .hasMessageContainingAll("no NVIDIA driver", "no CUDA kernels", "nvcc");
        TestGpu.with("devices", 0, () -> assertThatThrownBy(TestGpu::standIn).hasMessageContaining("no usable GPU"));
        TestGpu.with("major", 7, () -> assertThatThrownBy(TestGpu::standIn).hasMessageContaining("is sm_70"));
        assertThatThrownBy(() -> CudaDevice.open(TestGpu.STAND_IN.toString(), Optional.empty()))
                .hasMessageStartingWith("this build has no CUDA kernels");
        assertThatThrownBy(() -> CudaDevice.open("libm.so.6", IMAGE)).hasMessageContaining("CUDA 12.8 or later");
    }

    @Test
    void aGraphRunsOnlyWhenLaunchedAndIsTimedByTheDevice() {
        try (CudaDevice gpu = TestGpu.standIn()) {
            DeviceBuffer from = gpu.upload(MemorySegment.ofArray(new int[] {1, 2}));
            DeviceBuffer to = gpu.upload(MemorySegment.ofArray(new int[2]));
            CudaGraph graph = gpu.capture(() -> IntStream.range(0, 6).forEach(_ -> gpu.copy(from, to)));
            assertThat(gpu.download(to).toArray(ValueLayout.JAVA_INT)).containsExactly(0, 0);
            // The stand-in's clock counts a quarter for each operation.
            assertThat(graph.timeMs()).isEqualTo(1.5);
            assertThat(gpu.download(to).toArray(ValueLayout.JAVA_INT)).containsExactly(1, 2);
        }
    }

    @Test
    void closingFreesEverythingEvenAfterAFailedCapture() {
        int before = TestGpu.get("live_objects");
        CudaDevice gpu = TestGpu.standIn();
        DeviceBuffer buffer = gpu.copies(gpu.allocate(100), 3).getLast();
        gpu.capture(() -> gpu.fill(buffer, (byte) 1)).launch();
        assertThatThrownBy(() -> gpu.capture(() -> gpu.allocate(1))).hasMessageContaining("cuMemAlloc_v2 failed");
        assertThat(gpu.download(buffer).toArray(ValueLayout.JAVA_BYTE)).containsOnly(1);
        gpu.close();
        gpu.close();
        assertThat(TestGpu.get("live_objects")).isEqualTo(before);
        assertThatThrownBy(() -> gpu.download(buffer)).hasMessage("the GPU has been closed");
    }

    @Test
    void reportsTheDriversOwnReason() {
        try (CudaDevice gpu = TestGpu.open()) {
            assertThatThrownBy(() -> gpu.allocate(1L << 50))
                    .hasMessage("cuMemAlloc_v2 failed: out of memory (CUDA error 2)");
        }
    }

    @Test
    void refusesArgumentsOfTheWrongSize() {
        try (CudaDevice gpu = TestGpu.open()) {
            DeviceBuffer buffer = gpu.allocate(64);
            assertThatThrownBy(() -> gpu.function("swiglu", 32, 0).launch(1, buffer, 1, 1, 8))
                    .hasMessage("swiglu takes arguments of [8, 8, 4, 4] bytes, not [8, 4, 4, 4]");
        }
    }

    @Test
    void theStandInSeesAKernelWritePastItsBuffer() {
        try (CudaDevice gpu = TestGpu.standIn()) {
            DeviceBuffer input = gpu.upload(MemorySegment.ofArray(new short[32]));
            assertThatThrownBy(() -> gpu.function("swiglu", 32, 0).launch(1, gpu.allocate(16), input, 1, 16))
                    .hasMessageContaining("a write outside device memory");
        }
    }
}
