package dev.kneecap.kernels.simd;

import dev.kneecap.kernels.Precision;
import java.io.IOException;
import java.io.InputStream;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import jdk.incubator.vector.VectorOperators;

/**
 * One specialisation of a loop, as a C++ template would make it.
 *
 * <p>The JIT specialises on static finals only, and keeps one branch profile for each method. So a loop's class is
 * loaded again for each variant, as a hidden class that reads its constants from this record. Each copy compiles to
 * straight-line code for its own precision and rows, whatever else the JVM has run.
 *
 * <p>Every precision widens the same way, {@code (word << shift >> rightShift) & mask}, and then a conversion. The JIT
 * drops the steps that change nothing.
 *
 * @param steps the loads that read a tile
 * @param rows of the left operand, and of the sums
 * @param interleaved whether a band of the left rows is stored column by column
 */
record Variant(
        Class<? extends TileKernel> template,
        Precision precision,
        boolean folded,
        int steps,
        int rows,
        boolean interleaved) {
    static final int F16_SHIFT = 3;
    static final int F16_MASK = 0x8FFFE000;

    private static final Map<Variant, TileKernel> LOADED = new ConcurrentHashMap<>();

    /** The variant that the caller's class was loaded as. */
    static Variant of(MethodHandles.Lookup copy) {
        try {
            return MethodHandles.classData(copy, ConstantDescs.DEFAULT_NAME, Variant.class);
        } catch (IllegalAccessException e) {
            throw new LinkageError("a loop cannot read its variant", e);
        }
    }

    TileKernel kernel() {
        return LOADED.computeIfAbsent(this, Variant::load);
    }

    private TileKernel load() {
        try (InputStream code = template.getResourceAsStream(template.getSimpleName() + ".class")) {
            return MethodHandles.lookup()
                    .defineHiddenClassWithClassData(code.readAllBytes(), this, true)
                    .lookupClass()
                    .asSubclass(TileKernel.class)
                    .getDeclaredConstructor()
                    .newInstance();
        } catch (IOException | ReflectiveOperationException e) {
            throw new LinkageError("cannot load " + this, e);
        }
    }

    /** Brings the first vector's element to the top of the word, where the second's already is. */
    int lowShift() {
        return precision.bits() % Integer.SIZE;
    }

    int rightShift() {
        return precision == Precision.F16 ? F16_SHIFT : 0;
    }

    int highMask() {
        return precision == Precision.F16 ? F16_MASK : -1 << (Integer.SIZE - precision.bits());
    }

    int lowMask() {
        return precision == Precision.BF16 ? -1 : highMask();
    }

    VectorOperators.Conversion<Integer, Float> conversion() {
        return precision.isQuantized() ? VectorOperators.I2F : VectorOperators.REINTERPRET_I2F;
    }
}
