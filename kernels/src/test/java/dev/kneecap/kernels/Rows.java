package dev.kneecap.kernels;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
import dev.kneecap.kernels.reference.Reference;
import dev.kneecap.kernels.simd.Lanes;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import jdk.incubator.vector.FloatVector;

/** Seeded rows of floats, and the checks that several kernels' tests share. */
public final class Rows {
    private Rows() {}

    public static float[][] gaussian(Random random, int rows, int width, double scale) {
        float[][] values = new float[rows][width];
        for (float[] row : values) {
            for (int i = 0; i < width; i++) {
                row[i] = (float) (scale * random.nextGaussian());
            }
        }
        return values;
    }

    public static MemorySegment segment(float[]... rows) {
        MemorySegment segment = poisoned(rows.length * rows[0].length);
        for (int i = 0; i < rows.length; i++) {
            MemorySegment.copy(rows[i], 0, segment, JAVA_FLOAT, 4L * i * rows[i].length, rows[i].length);
        }
        return segment;
    }

    /** All NaN, so that an element which a kernel skips shows. */
    public static MemorySegment poisoned(int floats) {
        return Arena.ofAuto().allocate(JAVA_FLOAT, floats).fill((byte) 0xFF);
    }

    public static void assertRows(MemorySegment got, int rows, IntFunction<double[]> exact, double tolerance) {
        long rowBytes = got.byteSize() / rows;
        for (int row = 0; row < rows; row++) {
            double[] actual =
                    Reference.doubles(got.asSlice(row * rowBytes, rowBytes).toArray(JAVA_FLOAT));
            assertThat(Reference.error(exact.apply(row), actual))
                    .as("error in row %d", row)
                    .isBetween(0.0, tolerance);
        }
    }

    public static void assertRefused(Runnable call, String message) {
        assertThatThrownBy(call::run)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(message);
    }

    /** Calls allocate until the JIT has compiled them. */
    public static void assertStopsAllocating(Runnable call) {
        assumeTrue(Lanes.BITS <= FloatVector.SPECIES_PREFERRED.vectorBitSize(), "emulated vectors live on the heap");
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
        long allocated;
        do {
            long before = threads.getCurrentThreadAllocatedBytes();
            call.run();
            allocated = threads.getCurrentThreadAllocatedBytes() - before;
        } while (allocated > 0 && System.nanoTime() < deadline);
        assertThat(allocated).as("bytes allocated by a call").isZero();
    }
}
