package dev.kneecap.kernels.simd;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * Memory by address, for the product loops alone. A segment's own bounds checks cost them a third of their
 * instructions, so each call checks its whole extent once, through {@link Panels#address} and {@link Scratch#address}.
 */
final class Unchecked {
    @SuppressWarnings("restricted")
    static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    /** Covers every user-space address. Masking with it proves an address in range, so the JIT drops the check. */
    static final long ADDRESS_BITS = (1L << 56) - 1;

    static final ByteOrder ORDER = ByteOrder.nativeOrder();
    static final ValueLayout.OfInt WORD = ValueLayout.JAVA_INT_UNALIGNED;

    private Unchecked() {}
}
