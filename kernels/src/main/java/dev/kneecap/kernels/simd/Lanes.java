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
    public static final int COUNT = FLOATS.length();

    private Lanes() {}
}
