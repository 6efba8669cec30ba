package dev.kneecap.kernels.simd;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * Memory by address, for the loops of this package alone. A segment's own bounds checks cost them a third of their
 * instructions, so each call checks its whole extent once.
 */
final class Unchecked {
    @SuppressWarnings("restricted")
    static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    /** Covers every user-space address. Masking with it proves an address in range, so the JIT drops the check. */
    static final long ADDRESS_BITS = (1L << 56) - 1;

    static final ByteOrder ORDER = ByteOrder.nativeOrder();
    static final ValueLayout.OfInt WORD = ValueLayout.JAVA_INT_UNALIGNED;

    private Unchecked() {}

    /** Throws unless the memory is off the heap, and its arena is open to this thread. */
    static long address(MemorySegment memory) {
        if (!memory.isNative()) {
            throw new IllegalArgumentException("a matrix must be off the heap");
        }
        memory.get(ValueLayout.JAVA_BYTE, 0);
        return memory.address();
    }
}
