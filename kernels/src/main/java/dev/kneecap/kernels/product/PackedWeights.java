package dev.kneecap.kernels.product;

import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.simd.Bands;
import dev.kneecap.kernels.simd.Panels;
import dev.kneecap.kernels.simd.TiledProduct;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * A matrix of weights, repacked once for {@link SkinnyProduct} with no loss. Any number of threads may read it.
 *
 * <p>Its outputs come in groups, the last padded with zeros, and a group in strips. A strip is followed in memory by the
 * same strip of the next group, so a product reads two streams that never jump.
 */
public final class PackedWeights {
    /** In a group. */
    static final int STRIPS = TiledProduct.BEST_PARTS;

    private static final int PAGE_BYTES = 4096;

    /** Raising an f16 by this power of two makes every subnormal a normal number. */
    private static final int F16_SUBNORMAL_BITS = 10;

    private static final int F16_MAX_EXPONENT = 15;

    final MemorySegment memory;
    /** Of a strip. */
    final Panels layout;
    /** Turns the loop's sums into outputs. */
    final float outputGain;

    private final int outputs;
    private final int inputs;
    private final Precision precision;
    private final int stripOutputs;
    private final long stripBytes;

    private PackedWeights(int outputs, int inputs, Precision precision, float outputGain, Arena arena) {
        this.outputs = outputs;
        this.inputs = inputs;
        this.precision = precision;
        this.outputGain = outputGain;
        stripOutputs = Panels.strip(precision);
        layout = new Panels(Math.ceilDiv(inputs, Bands.WIDTH) * Bands.WIDTH, stripOutputs, precision);
        stripBytes = layout.bytes(inputs);
        memory = arena.allocate(stripBytes * STRIPS * groups(), PAGE_BYTES);
    }

    /** Throws {@link IllegalArgumentException} if a weight is not finite. */
    public static PackedWeights pack(GgmlMatrix source, Arena arena) {
        Precision precision = source.precision();
        float boost = precision == Precision.F16 ? boost(source) : 1;
        var packed = new PackedWeights(
                source.outputs(), source.inputs(), precision, TiledProduct.gain(precision) / boost, arena);

        for (int output = 0; output < source.outputs(); output++) {
            packed.packRow(source, output, boost);
        }
        return packed;
    }

    int groups() {
        return Math.ceilDiv(outputs, groupOutputs());
    }

    /** The outputs that a thread takes at once. */
    int groupOutputs() {
        return STRIPS * stripOutputs;
    }

    long stripAt(int group, int strip) {
        return ((long) strip * groups() + group) * stripBytes;
    }

    private void packRow(GgmlMatrix source, int output, float boost) {
        long start = stripAt(output / groupOutputs(), output % groupOutputs() / stripOutputs);
        int column = output % stripOutputs;
        for (int input = 0; input < source.inputs(); input++) {
            int code = source.code(output, input);
            float value = precision.decode(code);
            if (precision.isQuantized() && input % Precision.BLOCK == 0) {
                layout.setScale(memory, start, input, column, source.scale(output, input));
                value = source.get(output, input);
            }
            if (!Float.isFinite(value)) {
                throw new IllegalArgumentException("weight " + input + " of output " + output + " is " + value);
            }
            layout.set(memory, start, input, column, boost == 1 ? code : precision.encode(value * boost));
        }
    }

    /**
     * A power of two that lifts f16 weights out of the subnormals, as far as the largest allows. A subnormal f16 widens
     * to a subnormal f32, which many Intel cores multiply in microcode.
     */
    private static float boost(GgmlMatrix source) {
        int largest = 0;
        for (int output = 0; output < source.outputs(); output++) {
            for (int input = 0; input < source.inputs(); input++) {
                largest = Math.max(largest, source.code(output, input) & Short.MAX_VALUE);
            }
        }
        int room = F16_MAX_EXPONENT - Math.getExponent(Precision.F16.decode(largest));
        return Math.scalb(1f, Math.clamp(room, 0, F16_SUBNORMAL_BITS));
    }

    public PackedWeights copy(Arena arena) {
        PackedWeights copy = new PackedWeights(outputs, inputs, precision, outputGain, arena);
        copy.memory.copyFrom(memory);
        return copy;
    }

    public int outputs() {
        return outputs;
    }

    public int inputs() {
        return inputs;
    }

    public Precision precision() {
        return precision;
    }
}
