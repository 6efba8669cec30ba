package dev.kneecap.jmh.kernels;

import dev.kneecap.analysis.Keyed;
import dev.kneecap.kernels.attention.DecodeAttention;
import dev.kneecap.kernels.attention.PagedKvCache;
import dev.kneecap.kernels.attention.ScalarAttention;
import dev.kneecap.kernels.attention.VectorAttention;

/** The versions of a kernel that are timed side by side. */
public enum Implementation implements Keyed {
    SCALAR,
    VECTOR;

    DecodeAttention attention(PagedKvCache cache) {
        return switch (this) {
            case SCALAR -> new ScalarAttention(cache);
            case VECTOR -> new VectorAttention(cache);
        };
    }
}
