package dev.kneecap.kernels.layer;

import dev.kneecap.kernels.attention.AttentionShape;
import java.util.Arrays;

/** The sizes of a decoder layer, and its two constants. */
public record LayerShape(
        AttentionShape attention, int hiddenSize, int feedForwardSize, double ropeBase, double normEpsilon) {
    public LayerShape {
        if (hiddenSize < 1 || feedForwardSize < 1 || !(ropeBase > 0)) {
            throw new IllegalArgumentException("the hidden size, feed-forward size and RoPE base must be positive");
        }
    }

    public int inputs(Projection projection) {
        return switch (projection) {
            case QUERY, KEY, VALUE, GATE, UP -> hiddenSize;
            case OUTPUT -> attention.queryFloats();
            case DOWN -> feedForwardSize;
        };
    }

    public int outputs(Projection projection) {
        return switch (projection) {
            case QUERY -> attention.queryFloats();
            case KEY, VALUE -> attention.kvFloats();
            case GATE, UP -> feedForwardSize;
            case OUTPUT, DOWN -> hiddenSize;
        };
    }

    /** The weights in all the projections. */
    public long parameters() {
        return Arrays.stream(Projection.values())
                .mapToLong(each -> (long) inputs(each) * outputs(each))
                .sum();
    }
}
