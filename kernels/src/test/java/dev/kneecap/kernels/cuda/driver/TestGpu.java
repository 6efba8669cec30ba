package dev.kneecap.kernels.cuda.driver;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** The GPU of the tests: the CPU stand-in, or a real one with {@code -Dkneecap.cuda.driver=libcuda.so.1}. */
public final class TestGpu {
    static final Path STAND_IN = Path.of("target/stand-in/libcuda.so").toAbsolutePath();

    private TestGpu() {}

    public static CudaDevice open() {
        return System.getProperty(CudaDevice.DRIVER) == null ? standIn() : CudaDevice.open();
    }

    /** It has the kernels compiled in, so it needs no image. */
    static CudaDevice standIn() {
        assumeStandIn();
        return CudaDevice.open(STAND_IN.toString(), Optional.of(new byte[1]));
    }

    static int get(String variable) {
        return variable(variable).get(JAVA_INT, 0);
    }

    /** Runs with one of the stand-in's variables changed. */
    public static void with(String variable, int value, Runnable test) {
        int usual = get(variable);
        variable(variable).set(JAVA_INT, 0, value);
        try {
            test.run();
        } finally {
            variable(variable).set(JAVA_INT, 0, usual);
        }
    }

    @SuppressWarnings("restricted")
    private static MemorySegment variable(String name) {
        assumeStandIn();
        return SymbolLookup.libraryLookup(STAND_IN, Arena.global())
                .findOrThrow("stand_in_" + name)
                .reinterpret(Integer.BYTES);
    }

    private static void assumeStandIn() {
        assumeTrue(Files.exists(STAND_IN), "the stand-in for the CUDA driver needs Linux and g++");
    }
}
