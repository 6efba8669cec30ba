package dev.kneecap.kernels.cuda;

import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;

/** Rows of 16-bit floats, on their way to and from a GPU. */
public final class Halves {
    private Halves() {}

    public static DeviceBuffer allocate(CudaDevice gpu, int rows, int width) {
        return gpu.allocate((long) rows * width * Short.BYTES);
    }

    /** Rounded to bf16. */
    public static DeviceBuffer upload(CudaDevice gpu, float[]... rows) {
        return gpu.upload(encode(Precision.BF16, List.of(rows)));
    }

    /** The values of downloaded bf16 elements. */
    public static double[] decode(MemorySegment bf16) {
        short[] codes = bf16.toArray(JAVA_SHORT);
        return IntStream.range(0, codes.length)
                .mapToDouble(i -> Precision.BF16.decode(codes[i]))
                .toArray();
    }

    static MemorySegment encode(Precision precision, List<float[]> rows) {
        short[] codes = new short[rows.stream().mapToInt(row -> row.length).sum()];
        int at = 0;
        for (float[] row : rows) {
            for (float value : row) {
                codes[at++] = (short) precision.encode(value);
            }
        }
        return MemorySegment.ofArray(codes);
    }
}
