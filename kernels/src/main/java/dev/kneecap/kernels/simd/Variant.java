package dev.kneecap.kernels.simd;

import dev.kneecap.kernels.Precision;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/**
 * One specialisation of a loop, as a C++ template would make it.
 *
 * <p>The JIT specialises on static finals only, and keeps one branch profile for each method. So a loop's class is
 * loaded again for each variant, as a hidden class that reads its constants from this record. Each copy compiles to
 * straight-line code for its own precision and rows, whatever else the JVM has run.
 *
 * <p>Every precision widens the same way, {@code (word << shift >> rightShift) & mask}, and then a conversion. The JIT
 * drops the steps that change nothing.
 */
record Variant(Class<? extends ProductLoop> template, Precision precision, int lanes, int rows) {
    static final int F16_SHIFT = 3;
    static final int F16_MASK = 0x8FFFE000;

    private static final Map<Variant, ProductLoop> LOADED = new ConcurrentHashMap<>();

    /** The variant that the caller's class was loaded as. */
    static Variant of(MethodHandles.Lookup copy) {
        try {
            return MethodHandles.classData(copy, java.lang.constant.ConstantDescs.DEFAULT_NAME, Variant.class);
        } catch (IllegalAccessException e) {
            throw new LinkageError("a loop cannot read its variant", e);
        }
    }

    ProductLoop loop() {
        return LOADED.computeIfAbsent(this, Variant::load);
    }

    private ProductLoop load() {
        try (InputStream code = template.getResourceAsStream(template.getSimpleName() + ".class")) {
            return MethodHandles.lookup()
                    .defineHiddenClassWithClassData(code.readAllBytes(), this, true)
                    .lookupClass()
                    .asSubclass(ProductLoop.class)
                    .getDeclaredConstructor()
                    .newInstance();
        } catch (IOException | ReflectiveOperationException e) {
            throw new LinkageError("cannot load " + this, e);
        }
    }

    VectorSpecies<Integer> ints() {
        return VectorShape.forBitSize(lanes * Integer.SIZE).withLanes(int.class);
    }

    /** How far the word of a panel's second vector lies after that of its first. */
    int highOffset() {
        return precision == Precision.F32 ? lanes * Integer.BYTES : 0;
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

    /** Corrects a widened f16 scale, and the integers that it multiplies for being at the top of their words. */
    float scaleGain() {
        return Math.scalb(1f, 112 - (Integer.SIZE - precision.bits()));
    }
}
