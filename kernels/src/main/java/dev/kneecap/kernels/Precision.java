package dev.kneecap.kernels;

import java.util.Locale;

/** How a kernel's stored operand is encoded. Arithmetic is always in f32. */
public enum Precision {
    F32(4),
    F16(2),
    BF16(2);

    private final int bytes;

    Precision(int bytes) {
        this.bytes = bytes;
    }

    public int bytes() {
        return bytes;
    }

    /** The name in options and results. */
    public String key() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** The bits of the nearest value, ties to even, in the low {@link #bytes} bytes. */
    public int encode(float value) {
        int bits = Float.floatToIntBits(value);
        return switch (this) {
            case F32 -> bits;
            case F16 -> Float.floatToFloat16(value);
            case BF16 -> (bits + 0x7FFF + ((bits >>> 16) & 1)) >>> 16;
        };
    }

    public float decode(int bits) {
        return switch (this) {
            case F32 -> Float.intBitsToFloat(bits);
            case F16 -> Float.float16ToFloat((short) bits);
            case BF16 -> Float.intBitsToFloat(bits << 16);
        };
    }

    /** The value as it reads back once stored. */
    public float round(float value) {
        return decode(encode(value));
    }
}
