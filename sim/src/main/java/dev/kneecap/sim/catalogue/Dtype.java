package dev.kneecap.sim.catalogue;

import dev.kneecap.analysis.Keyed;
import java.util.Locale;

/** The format of a model's weights, or of its KV cache. Activations take two bytes a value with each of them. */
public enum Dtype implements Keyed {
    BF16(2),
    FP16(2),
    FP8(1);

    private final int weightBytes;

    Dtype(int weightBytes) {
        this.weightBytes = weightBytes;
    }

    public int weightBytes() {
        return weightBytes;
    }

    /** Reads a key, or vLLM's name for it. */
    public static Dtype parse(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "bfloat16" -> BF16;
            case "float16", "half" -> FP16;
            case "fp8_e4m3", "fp8_e5m2" -> FP8;
            default -> Keyed.parse(Dtype.class, text, "dtype");
        };
    }
}
