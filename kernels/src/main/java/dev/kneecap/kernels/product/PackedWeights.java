package dev.kneecap.kernels.product;

import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.simd.Lanes;
import dev.kneecap.kernels.simd.Panels;
import dev.kneecap.kernels.simd.ProductLoop;
import java.lang.foreign.Arena;

/** A matrix of weights, repacked once for {@link SkinnyProduct} with no loss. Any number of threads may read it. */
public final class PackedWeights {
    /** The outputs that a thread takes at once; the last group is padded with zeros. */
    static final int GROUP = ProductLoop.ROW_PANELS * 2 * Lanes.COUNT;

    /** Raising an f16 by this power of two makes every subnormal a normal number. */
    private static final int F16_SUBNORMAL_BITS = 10;

    private static final int F16_MAX_EXPONENT = 15;

    final Panels panels;

    /** Turns the loop's sums into outputs. */
    final float outputGain;

    private final int outputs;
    private final int inputs;
    private final Precision precision;

    private PackedWeights(int outputs, int inputs, Precision precision, Panels panels, float outputGain) {
        this.outputs = outputs;
        this.inputs = inputs;
        this.precision = precision;
        this.panels = panels;
        this.outputGain = outputGain;
    }

    /** Throws {@link IllegalArgumentException} if a weight is not finite. */
    public static PackedWeights pack(GgmlMatrix source, Arena arena) {
        Precision precision = source.precision();
        long panelCount = (long) Math.ceilDiv(source.outputs(), GROUP) * ProductLoop.ROW_PANELS;
        Panels panels = new Panels(depth(source.inputs()), panelCount, precision, Lanes.COUNT, arena);
        float boost = precision == Precision.F16 ? boost(source) : 1;
        for (int output = 0; output < source.outputs(); output++) {
            packRow(source, output, boost, panels);
        }
        return new PackedWeights(
                source.outputs(), source.inputs(), precision, panels, ProductLoop.gain(precision) / boost);
    }

    private static void packRow(GgmlMatrix source, int output, float boost, Panels panels) {
        Precision precision = source.precision();
        for (int input = 0; input < source.inputs(); input++) {
            int code = source.code(output, input);
            float value = precision.decode(code);
            if (precision.isQuantized() && input % Precision.BLOCK == 0) {
                panels.setScale(0, input, output, source.scale(output, input));
                value = source.get(output, input);
            }
            if (!Float.isFinite(value)) {
                throw new IllegalArgumentException("weight " + input + " of output " + output + " is " + value);
            }
            panels.set(0, input, output, boost == 1 ? code : precision.encode(value * boost));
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

    /** The inputs, padded with zeros to what the loops take. */
    static int depth(int inputs) {
        return Math.ceilDiv(inputs, Panels.PLANES) * Panels.PLANES;
    }

    public PackedWeights copy(Arena arena) {
        return new PackedWeights(outputs, inputs, precision, panels.copy(arena), outputGain);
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
