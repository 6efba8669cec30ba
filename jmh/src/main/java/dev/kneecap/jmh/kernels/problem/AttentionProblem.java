package dev.kneecap.jmh.kernels.problem;

import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.jmh.kernels.ggml.Ggml;
import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.Team;
import dev.kneecap.kernels.attention.AttentionShape;
import dev.kneecap.kernels.attention.DecodeAttention;
import dev.kneecap.kernels.attention.PagedKvCache;
import dev.kneecap.kernels.attention.ScalarAttention;
import dev.kneecap.kernels.attention.VectorAttention;
import dev.kneecap.kernels.reference.Reference;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/** A new token for each sequence attends to its cached context. */
public final class AttentionProblem implements Problem {
    private final AttentionShape shape;
    private final int batch;
    private final int context;

    AttentionProblem(KernelCase work) {
        shape = KvData.shape(work, work.format());
        batch = work.batch();
        context = work.context();
    }

    @Override
    public long bytes() {
        return shape.kvBytesPerToken() * batch * context;
    }

    @Override
    public long flops() {
        return shape.flopsPerToken() * batch * context;
    }

    private float[][] queries() {
        return Inputs.gaussian(3, batch, shape.queryFloats(), 1);
    }

    @Override
    public double[] expected(int row) {
        KvData data = new KvData(shape, batch, context);
        return Reference.attention(
                shape, Reference.doubles(queries()[row]), data.keys(row, context), data.values(row, context));
    }

    @Override
    public Contender kneecap(Team team, int copies, Arena arena) {
        return paged(cache -> new VectorAttention(cache, team), copies, arena);
    }

    /** Plain Java on one thread, to show what the Vector API gains. */
    public Contender scalar(int copies, Arena arena) {
        return paged(ScalarAttention::new, copies, arena);
    }

    private Contender paged(Function<PagedKvCache, DecodeAttention> implementation, int copies, Arena arena) {
        KvData.Paged paged = new KvData(shape, batch, context).paged(copies, arena);
        DecodeAttention kernel = implementation.apply(paged.cache());
        MemorySegment queries = Inputs.segment(arena, queries());
        MemorySegment output = Inputs.floats(arena, batch, shape.queryFloats());
        IntConsumer call = copy -> kernel.attend(paged.batches().get(copy), queries, output);
        return kernel.vectorBits() == 0 ? new Contender("scalar", call, output) : Contender.vector(call, output);
    }

    @Override
    public List<Contender> ggml(Ggml ggml, int copies) {
        List<GgmlAttention> caches = GgmlAttention.copies(ggml, new KvData(shape, batch, context), copies);
        MemorySegment queries =
                ggml.tensor(Precision.F32, Inputs.segment(Arena.ofAuto(), queries()), shape.queryFloats(), batch);
        return Stream.of(GgmlAttention.Path.values())
                .map(path -> Contender.of(
                        ggml.codePath() + " " + path.key(),
                        ggml.graphs(copies, copy -> List.of(caches.get(copy).attend(path, queries)))))
                .toList();
    }
}
