package dev.kneecap.kernels.layer;

/** The seven matrices of a decoder layer. */
public enum Projection {
    QUERY,
    KEY,
    VALUE,
    OUTPUT,
    GATE,
    UP,
    DOWN
}
