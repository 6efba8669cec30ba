package dev.kneecap.jmh.kernels.problem;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.kneecap.analysis.Keyed;
import dev.kneecap.jmh.kernels.ggml.Ggml;
import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.attention.AttentionShape;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.BiFunction;

/** One copy of a KV cache as ggml likes it best, contiguous for each head, and ggml's ways to attend over it. */
record GgmlAttention(Ggml ggml, KvData data, MemorySegment keys, MemorySegment values, MemorySegment transposedValues) {
    enum Path implements Keyed {
        FLASH,
        /** Two products and a softmax, with each query head apart, as llama.cpp builds them. */
        UNFUSED,
        /** The same, with a group's query heads as the rows of one product, so that they share each load. */
        GROUPED
    }

    static List<GgmlAttention> copies(Ggml ggml, KvData data, int copies) {
        AttentionShape shape = data.shape;
        long[] sizes = {shape.headSize(), data.context, shape.kvHeads(), data.batch};
        long[] transposed = {data.context, shape.headSize(), shape.kvHeads(), data.batch};
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment keys = lay(data, data::keys, false, arena);
            MemorySegment values = lay(data, data::values, false, arena);
            MemorySegment transposedValues = lay(data, data::values, true, arena);
            return Inputs.copies(
                    copies,
                    () -> new GgmlAttention(
                            ggml,
                            data,
                            ggml.tensor(shape.kvType(), keys, sizes),
                            ggml.tensor(shape.kvType(), values, sizes),
                            ggml.tensor(shape.kvType(), transposedValues, transposed)));
        }
    }

    private static MemorySegment lay(
            KvData data, BiFunction<Integer, Integer, List<float[]>> tokensOf, boolean transposed, Arena arena) {
        Precision type = data.shape.kvType();
        int size = data.shape.headSize();
        // A run is what is contiguous along the tokens: a head, or one dimension of it.
        int runWidth = transposed ? 1 : size;
        long runBytes = type.bytes((long) data.context * runWidth);
        MemorySegment all =
                arena.allocate(type.bytes((long) data.batch * data.context * data.shape.kvFloats()), Float.BYTES);
        for (int sequence = 0, run = 0; sequence < data.batch; sequence++) {
            List<float[]> tokens = tokensOf.apply(sequence, Math.min(data.context, data.period()));
            for (int first = 0; first < data.shape.kvFloats(); first += runWidth, run++) {
                MemorySegment slice = all.asSlice(run * runBytes, runBytes);
                write(tokens, first, runWidth, type, slice);
                Inputs.repeat(slice, type.bytes((long) tokens.size() * runWidth));
            }
        }
        return all;
    }

    private static void write(List<float[]> tokens, int first, int width, Precision type, MemorySegment run) {
        long index = 0;
        for (float[] token : tokens) {
            for (int i = first; i < first + width; i++, index++) {
                if (type == Precision.F32) {
                    run.setAtIndex(JAVA_FLOAT, index, token[i]);
                } else {
                    run.setAtIndex(JAVA_SHORT, index, (short) type.encode(token[i]));
                }
            }
        }
    }

    /** The steps that store each sequence's new key and value as its last token. */
    List<MemorySegment> append(Path path, MemorySegment key, MemorySegment value) {
        return List.of(
                ggml.op("cpy", key, lastToken(keys, false)),
                ggml.op(
                        "cpy",
                        value,
                        path == Path.FLASH ? lastToken(values, false) : lastToken(transposedValues, true)));
    }

    private MemorySegment lastToken(MemorySegment cache, boolean transposed) {
        long size = data.shape.headSize();
        long heads = data.shape.kvHeads();
        long element = data.shape.kvType().bytes(1);
        long headBytes = element * size * data.context;
        long width = transposed ? 1 : size;
        long rowBytes = element * (transposed ? data.context : size);
        return ggml.op(
                "view_4d",
                cache,
                width,
                size / width,
                heads,
                (long) data.batch,
                rowBytes,
                headBytes,
                headBytes * heads,
                (data.context - 1) * width * element);
    }

    /** From queries of {@code [batch][heads][headSize]} to outputs in the same order. */
    MemorySegment attend(Path path, MemorySegment queries) {
        AttentionShape shape = data.shape;
        long rows = path == Path.GROUPED ? shape.groupSize() : 1;
        MemorySegment q = ggml.op(
                "reshape_4d", queries, (long) shape.headSize(), rows, shape.queryHeads() / rows, (long) data.batch);
        float scale = (float) (1 / Math.sqrt(shape.headSize()));
        if (path == Path.FLASH) {
            return ggml.op("flash_attn_ext", q, keys, values, MemorySegment.NULL, scale, 0f, 0f);
        }
        MemorySegment weights = ggml.op("soft_max_ext", ggml.op("mul_mat", keys, q), MemorySegment.NULL, scale, 0f);
        return ggml.op("mul_mat", transposedValues, weights);
    }
}
