package dev.kneecap.kernels;

import java.lang.foreign.MemorySegment;

/** The checks that kernels make on their f32 operands before they write anything. */
public final class Operands {
    private Operands() {}

    /** The number of rows of this width that the segment holds. */
    public static int rows(String what, MemorySegment segment, int width) {
        long rowBytes = (long) width * Float.BYTES;
        if (width < 1 || segment.byteSize() % rowBytes != 0) {
            throw new IllegalArgumentException(
                    what + " has " + segment.byteSize() + " bytes, which is not whole rows of " + width + " floats");
        }
        return Math.toIntExact(segment.byteSize() / rowBytes);
    }

    public static void checkSize(String what, MemorySegment segment, long floats) {
        if (segment.byteSize() != floats * Float.BYTES) {
            throw new IllegalArgumentException(
                    what + " must be " + floats * Float.BYTES + " bytes, not " + segment.byteSize());
        }
    }
}
