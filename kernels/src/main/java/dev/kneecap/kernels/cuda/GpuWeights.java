package dev.kneecap.kernels.cuda;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import dev.kneecap.kernels.product.GgmlMatrix;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** A bf16 matrix on a GPU, in the order that {@code product.cuh} reads it. */
public record GpuWeights(int outputs, int inputs, DeviceBuffer packed) {
    static final int TILE_OUTPUTS = 16;
    static final int CHUNK_INPUTS = 32;

    /** The bytes of a lane's operand, of a warp's, and of a chunk of a tile, which is two operands. */
    private static final int LANE_BYTES = 16;

    private static final int OPERAND_BYTES = GpuLimits.LANES * LANE_BYTES;
    private static final int CHUNK_BYTES = 2 * OPERAND_BYTES;

    public GpuWeights {
        packed.halves("packed weights", paddedElements(outputs, inputs));
    }

    static void checkShape(int outputs, int inputs) {
        GpuLimits.check("a product's outputs", outputs, 1, GpuLimits.MAX_WIDTH);
        GpuLimits.check("a product's inputs", inputs, CHUNK_INPUTS, GpuLimits.MAX_WIDTH);
    }

    public static void checkFormat(Precision precision) {
        if (precision != Precision.BF16) {
            throw new IllegalArgumentException("on a GPU, weights are bf16, not " + precision.key());
        }
    }

    private static long paddedElements(int outputs, int inputs) {
        checkShape(outputs, inputs);
        return (long) Math.ceilDiv(outputs, TILE_OUTPUTS) * TILE_OUTPUTS * inputs;
    }

    /** One matrix with the outputs of all these, in turn. */
    public static GpuWeights upload(CudaDevice gpu, List<GgmlMatrix> matrices) {
        int inputs = matrices.getFirst().inputs();
        int outputs = matrices.stream().mapToInt(GgmlMatrix::outputs).reduce(0, Math::addExact);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment packed = arena.allocate(paddedElements(outputs, inputs) * Short.BYTES);
            long rowBytes = (long) inputs * Short.BYTES;
            int output = 0;
            for (GgmlMatrix matrix : matrices) {
                checkFormat(matrix.precision());
                if (matrix.inputs() != inputs) {
                    throw new IllegalArgumentException(
                            "matrices with " + inputs + " and " + matrix.inputs() + " inputs cannot be stacked");
                }
                for (int row = 0; row < matrix.outputs(); row++, output++) {
                    MemorySegment tile = packed.asSlice(output / TILE_OUTPUTS * (TILE_OUTPUTS * rowBytes));
                    pack(matrix.bytes().asSlice(row * rowBytes, rowBytes), tile, output % TILE_OUTPUTS);
                }
            }
            return new GpuWeights(outputs, inputs, gpu.upload(packed));
        }
    }

    /** A lane has 8 inputs of rows g and g + 8. Their first two pairs are its first operand, with the rows alternating. */
    private static void pack(MemorySegment row, MemorySegment tile, int rowInTile) {
        for (long pair = 0; pair < row.byteSize() / Integer.BYTES; pair++) {
            long lane = rowInTile % 8 * 4L + pair % 16 / 4;
            long register = pair % 2 * 2 + rowInTile / 8;
            long at = pair / 16 * CHUNK_BYTES
                    + pair % 4 / 2 * OPERAND_BYTES
                    + lane * LANE_BYTES
                    + register * Integer.BYTES;
            tile.set(JAVA_INT_UNALIGNED, at, row.getAtIndex(JAVA_INT_UNALIGNED, pair));
        }
    }

    /** These weights, then copies of them, {@code count} in all. */
    public List<GpuWeights> copies(CudaDevice gpu, int count) {
        return gpu.copies(packed, count).stream()
                .map(copy -> new GpuWeights(outputs, inputs, copy))
                .toList();
    }
}
