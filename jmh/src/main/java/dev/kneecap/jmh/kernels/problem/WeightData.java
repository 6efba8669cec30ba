package dev.kneecap.jmh.kernels.problem;

import dev.kneecap.jmh.kernels.ggml.Ggml;
import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.product.GgmlMatrix;
import dev.kneecap.kernels.product.PackedWeights;
import dev.kneecap.kernels.reference.Reference;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A seeded matrix whose rows repeat, since drawing and checking them all would take longer than the timing. The period
 * is prime, so no mistake in a power-of-two layout lands on an equal row.
 */
public final class WeightData {
    private static final int PERIOD = 61;

    private final int outputs;
    private final GgmlMatrix distinct;

    WeightData(long seed, int outputs, int inputs, Precision precision) {
        this.outputs = outputs;
        float[][] rows = Inputs.gaussian(seed, Math.min(PERIOD, outputs), inputs, 1 / Math.sqrt(inputs));
        distinct = GgmlMatrix.encode(rows, precision, Arena.ofAuto());
    }

    public double[] times(double[] x) {
        double[] period = Reference.product(distinct, x);
        return IntStream.range(0, outputs).mapToDouble(i -> period[i % PERIOD]).toArray();
    }

    List<PackedWeights> packed(int copies, Arena arena) {
        PackedWeights first = whole(matrix -> PackedWeights.pack(matrix, arena));
        return Stream.iterate(first, weights -> weights.copy(arena))
                .limit(copies)
                .toList();
    }

    List<MemorySegment> tensors(int copies, Ggml ggml) {
        return whole(matrix -> Inputs.copies(copies, () -> ggml.weights(matrix)));
    }

    private <T> T whole(Function<GgmlMatrix, T> use) {
        try (Arena arena = Arena.ofConfined()) {
            return use.apply(matrix(arena));
        }
    }

    public GgmlMatrix matrix(Arena arena) {
        MemorySegment bytes = arena.allocate(outputs * distinct.precision().bytes(distinct.inputs()));
        Inputs.repeat(bytes.copyFrom(distinct.bytes()), distinct.bytes().byteSize());
        return new GgmlMatrix(outputs, distinct.inputs(), distinct.precision(), bytes);
    }
}
