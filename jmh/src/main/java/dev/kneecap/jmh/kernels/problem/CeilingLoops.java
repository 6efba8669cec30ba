package dev.kneecap.jmh.kernels.problem;

import static dev.kneecap.kernels.simd.Lanes.COUNT;
import static dev.kneecap.kernels.simd.Lanes.FLOATS;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;

/** The ceilings' vector code, apart so that a JVM without the Vector API can still plan a run. */
final class CeilingLoops {

    private CeilingLoops() {}

    static float sum(MemorySegment memory, long first, long second, int bytes) {
        ByteOrder order = ByteOrder.nativeOrder();
        FloatVector sum = FloatVector.zero(FLOATS);
        for (int i = 0; i < bytes; i += COUNT * Float.BYTES) {
            sum = FloatVector.fromMemorySegment(FLOATS, memory, first + i, order)
                    .add(FloatVector.fromMemorySegment(FLOATS, memory, second + i, order))
                    .add(sum);
        }
        return sum.reduceLanes(VectorOperators.ADD);
    }

    /** The chains start apart, or the JIT would compute only one. */
    static float chains(float factor, int length) {
        FloatVector x = FloatVector.broadcast(FLOATS, factor);
        FloatVector a = FloatVector.zero(FLOATS), b = a.add(1), c = a.add(2), d = a.add(3), e = a.add(4), f = a.add(5);
        FloatVector g = a.add(6), h = a.add(7), i = a.add(8), j = a.add(9), k = a.add(10), l = a.add(11);
        for (int step = 0; step < length / COUNT; step++) {
            a = x.fma(x, a);
            b = x.fma(x, b);
            c = x.fma(x, c);
            d = x.fma(x, d);
            e = x.fma(x, e);
            f = x.fma(x, f);
            g = x.fma(x, g);
            h = x.fma(x, h);
            i = x.fma(x, i);
            j = x.fma(x, j);
            k = x.fma(x, k);
            l = x.fma(x, l);
        }
        return a.add(b)
                .add(c)
                .add(d)
                .add(e)
                .add(f)
                .add(g)
                .add(h)
                .add(i)
                .add(j)
                .add(k)
                .add(l)
                .reduceLanes(VectorOperators.ADD);
    }
}
