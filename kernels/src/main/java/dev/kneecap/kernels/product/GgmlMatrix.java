package dev.kneecap.kernels.product;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.kneecap.kernels.Precision;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * Weights as ggml and GGUF files store them: for each output, a row of {@code inputs} elements. A quantized row is a run
 * of blocks, each an f16 scale and then its integers.
 */
public record GgmlMatrix(int outputs, int inputs, Precision precision, MemorySegment bytes) {
    private static final ValueLayout.OfInt WORD = ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
    private static final ValueLayout.OfShort HALF = ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
    private static final int BLOCK = Precision.BLOCK;

    /** Q4_0 stores an integer plus eight; flipping this bit turns that into two's complement, and back. */
    private static final int Q4_BIAS = 8;

    public GgmlMatrix {
        checkShape(outputs, inputs, precision);
        long expected = outputs * precision.bytes(inputs);
        if (bytes.byteSize() != expected) {
            throw new IllegalArgumentException("a %s x %s matrix of %s is %s bytes, not %s"
                    .formatted(outputs, inputs, precision.key(), expected, bytes.byteSize()));
        }
    }

    public static void checkShape(int outputs, int inputs, Precision precision) {
        if (outputs < 1 || inputs < 1) {
            throw new IllegalArgumentException("a matrix cannot be " + outputs + " x " + inputs);
        }
        if (precision.isQuantized() && inputs % BLOCK != 0) {
            throw new IllegalArgumentException(
                    precision.key() + " needs a multiple of " + BLOCK + " inputs, not " + inputs);
        }
    }

    /** Rounds {@code [outputs][inputs]} values. A block's scale maps its largest value to the end of the range. */
    public static GgmlMatrix encode(float[][] values, Precision precision, Arena arena) {
        int inputs = values[0].length;
        var matrix = new GgmlMatrix(
                values.length, inputs, precision, arena.allocate(values.length * precision.bytes(inputs)));
        for (int output = 0; output < values.length; output++) {
            float scale = 1;
            for (int input = 0; input < inputs; input++) {
                if (precision.isQuantized() && input % BLOCK == 0) {
                    scale = largest(values[output], input) / (precision == Precision.Q8_0 ? 127 : -8);
                    matrix.bytes.set(HALF, matrix.blockAt(output, input), Float.floatToFloat16(scale));
                }
                matrix.setCode(output, input, precision.encode(scale == 0 ? 0 : values[output][input] / scale));
            }
        }
        return matrix;
    }

    private static float largest(float[] row, int from) {
        float largest = 0;
        for (int i = from; i < from + BLOCK; i++) {
            largest = Math.abs(row[i]) > Math.abs(largest) ? row[i] : largest;
        }
        return largest;
    }

    /** A weight's exact value. */
    public float get(int output, int input) {
        float value = precision.decode(code(output, input));
        return precision.isQuantized() ? value * Float.float16ToFloat(scale(output, input)) : value;
    }

    short scale(int output, int input) {
        return bytes.get(HALF, blockAt(output, input));
    }

    /** An element's bits, for {@link Precision#decode}. */
    int code(int output, int input) {
        long at = codeAt(output, input);
        return switch (precision) {
            case F32 -> bytes.get(WORD, at);
            case F16, BF16 -> bytes.get(HALF, at);
            case Q8_0 -> bytes.get(JAVA_BYTE, at);
            case Q4_0 -> (bytes.get(JAVA_BYTE, at) >> nibbleShift(input)) ^ Q4_BIAS;
        };
    }

    private void setCode(int output, int input, int code) {
        long at = codeAt(output, input);
        switch (precision) {
            case F32 -> bytes.set(WORD, at, code);
            case F16, BF16 -> bytes.set(HALF, at, (short) code);
            case Q8_0 -> bytes.set(JAVA_BYTE, at, (byte) code);
            case Q4_0 ->
                bytes.set(JAVA_BYTE, at, (byte) (bytes.get(JAVA_BYTE, at) | ((code + Q4_BIAS) << nibbleShift(input))));
        }
    }

    private long codeAt(int output, int input) {
        return switch (precision) {
            case F32, F16, BF16 -> precision.bytes((long) output * inputs + input);
            case Q8_0 -> blockAt(output, input) + Short.BYTES + input % BLOCK;
            case Q4_0 -> blockAt(output, input) + Short.BYTES + input % (BLOCK / 2);
        };
    }

    private long blockAt(int output, int input) {
        return ((long) output * (inputs / BLOCK) + input / BLOCK) * precision.bytes(BLOCK);
    }

    /** The first half of a Q4_0 block is in the low halves of its bytes. */
    private static int nibbleShift(int input) {
        return input % BLOCK < BLOCK / 2 ? 0 : 4;
    }
}
