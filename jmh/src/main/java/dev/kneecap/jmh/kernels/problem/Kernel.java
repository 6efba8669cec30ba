package dev.kneecap.jmh.kernels.problem;

import dev.kneecap.analysis.Keyed;
import java.util.List;

/** What can be timed, with the names of the sizes that make its shape. */
public enum Kernel implements Keyed {
    BANDWIDTH(""),
    FMA(""),
    ATTENTION("heads kv_heads head_size block_size"),
    PRODUCT("outputs inputs"),
    RMSNORM("hidden"),
    ROPE("heads head_size"),
    SWIGLU("ffn"),
    SOFTMAX("vocabulary"),
    ARGMAX("vocabulary"),
    LAYER("hidden ffn heads kv_heads head_size block_size");

    private final String sizes;

    Kernel(String sizes) {
        this.sizes = sizes;
    }

    public static Kernel parse(String key) {
        return Keyed.parse(Kernel.class, key, "kernel");
    }

    public List<String> sizes() {
        return sizes.isEmpty() ? List.of() : List.of(sizes.split(" ", -1));
    }

    public boolean isCeiling() {
        return sizes.isEmpty();
    }
}
