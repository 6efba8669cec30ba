package dev.kneecap.kernels.simd;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/**
 * The vector width of this JVM: the processor's widest, or the system property {@code kneecap.vectorBits}. It is fixed
 * at start-up because the JIT compiles a loop to vector instructions only if its species is a constant.
 */
public final class Lanes {
    private static final int MAX_BITS = 512;

    public static final int BITS =
            Integer.getInteger("kneecap.vectorBits", Math.min(MAX_BITS, FloatVector.SPECIES_PREFERRED.vectorBitSize()));

    public static final VectorSpecies<Float> FLOATS =
            VectorShape.forBitSize(BITS).withLanes(float.class);
    public static final VectorSpecies<Integer> INTS = FLOATS.withLanes(int.class);
    public static final int COUNT = FLOATS.length();

    static final long VECTOR_BYTES = BITS / Byte.SIZE;

    private Lanes() {}

    /** This many floats, rounded up to whole vectors. */
    public static int padded(int floats) {
        return (floats + COUNT - 1) & -COUNT;
    }
}
