package dev.kneecap.kernels;

import java.util.Locale;

/** How a kernel's stored operand is encoded. Arithmetic is always in f32. */
public enum Precision {
    F32(32),
    F16(16),
    BF16(16),
    /** ggml's format: signed 8-bit integers, with an f16 scale for each {@link #BLOCK}. */
    Q8_0(8),
    /** ggml's format: integers from -8 to 7, with an f16 scale for each {@link #BLOCK}. */
    Q4_0(4);

    /** The elements that share a scale in a quantized format. */
    public static final int BLOCK = 32;

    private final int bits;

    Precision(int bits) {
        this.bits = bits;
    }

    /** Of one element, without its share of a scale. */
    public int bits() {
        return bits;
    }

    public boolean isQuantized() {
        return bits < Short.SIZE;
    }

    /** The size of this many elements, with their scales. */
    public long bytes(long elements) {
        return elements * bits / Byte.SIZE + (isQuantized() ? elements / BLOCK * Short.BYTES : 0);
    }

    /** The name in options and results. */
    public String key() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** The nearest value, ties to even, in the low {@link #bits} bits. A quantized value is in units of its scale. */
    public int encode(float value) {
        int exact = Float.floatToIntBits(value);
        return switch (this) {
            case F32 -> exact;
            case F16 -> Float.floatToFloat16(value);
            case BF16 -> (exact + 0x7FFF + ((exact >>> 16) & 1)) >>> 16;
            case Q8_0, Q4_0 -> Math.clamp((long) Math.rint(value), -(1 << (bits - 1)), (1 << (bits - 1)) - 1);
        };
    }

    /** The value of the low {@link #bits} bits. */
    public float decode(int code) {
        return switch (this) {
            case F32 -> Float.intBitsToFloat(code);
            case F16 -> Float.float16ToFloat((short) code);
            case BF16 -> Float.intBitsToFloat(code << 16);
            case Q8_0, Q4_0 -> (float) (code << (Integer.SIZE - bits) >> (Integer.SIZE - bits));
        };
    }

    /** The value as it reads back once stored. */
    public float round(float value) {
        return decode(encode(value));
    }
}
