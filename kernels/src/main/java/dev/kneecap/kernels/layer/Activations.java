package dev.kneecap.kernels.layer;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.kneecap.kernels.attention.AttentionShape;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/** What a layer's kernels hand to each other, each {@code [batch][width]} in f32. */
record Activations(
        int batch,
        MemorySegment normed,
        MemorySegment queries,
        MemorySegment keys,
        MemorySegment values,
        MemorySegment attended,
        MemorySegment hidden,
        MemorySegment gate,
        MemorySegment up) {

    static Activations allocate(LayerShape shape, int batch) {
        Arena arena = Arena.ofAuto();
        IntFunction<MemorySegment> rows = width -> arena.allocate(JAVA_FLOAT, (long) batch * width);
        AttentionShape heads = shape.attention();
        return new Activations(
                batch,
                rows.apply(shape.hiddenSize()),
                rows.apply(heads.queryFloats()),
                rows.apply(heads.kvFloats()),
                rows.apply(heads.kvFloats()),
                rows.apply(heads.queryFloats()),
                rows.apply(shape.hiddenSize()),
                rows.apply(shape.feedForwardSize()),
                rows.apply(shape.feedForwardSize()));
    }

    /** The same memory, for a smaller batch. */
    Activations first(int rows) {
        UnaryOperator<MemorySegment> cut = all -> all.asSlice(0, all.byteSize() / batch * rows);
        return new Activations(
                rows,
                cut.apply(normed),
                cut.apply(queries),
                cut.apply(keys),
                cut.apply(values),
                cut.apply(attended),
                cut.apply(hidden),
                cut.apply(gate),
                cut.apply(up));
    }
}
