package dev.kneecap.jmh.kernels.problem;

import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.jmh.kernels.ggml.Ggml;
import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.Team;
import dev.kneecap.kernels.attention.AttentionShape;
import dev.kneecap.kernels.layer.DecoderLayer;
import dev.kneecap.kernels.layer.LayerShape;
import dev.kneecap.kernels.layer.Projection;
import dev.kneecap.kernels.product.GgmlMatrix;
import dev.kneecap.kernels.product.PackedWeights;
import dev.kneecap.kernels.reference.Reference;
import dev.kneecap.kernels.reference.ReferenceLayer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One decode step of a batch through a whole layer. */
public final class LayerProblem implements Problem {
    private final LayerShape shape;
    private final Precision precision;
    private final int batch;
    private final int context;

    public LayerProblem(KernelCase work) {
        String[] formats = work.format().split("\\+", 2);
        precision = Inputs.precision(formats[0]);
        shape = new LayerShape(
                KvData.shape(work, formats[1]),
                work.size("hidden"),
                work.size("ffn"),
                Inputs.ROPE_BASE,
                Inputs.NORM_EPSILON);
        batch = work.batch();
        context = work.context();
        for (Projection each : Projection.values()) {
            GgmlMatrix.checkShape(shape.outputs(each), shape.inputs(each), precision);
        }
    }

    public LayerShape shape() {
        return shape;
    }

    /** Of the weights. */
    public Precision precision() {
        return precision;
    }

    @Override
    public long bytes() {
        return precision.bytes(shape.parameters()) + shape.attention().kvBytesPerToken() * batch * context;
    }

    @Override
    public long flops() {
        return batch * (2 * shape.parameters() + shape.attention().flopsPerToken() * context);
    }

    public WeightData weights(Projection projection) {
        return new WeightData(
                projection.name().hashCode(), shape.outputs(projection), shape.inputs(projection), precision);
    }

    private <T> Function<Projection, List<T>> byProjection(Function<WeightData, List<T>> copies) {
        Map<Projection, List<T>> made = new EnumMap<>(Projection.class);
        return each -> made.computeIfAbsent(each, _ -> copies.apply(weights(each)));
    }

    public float[][] norms() {
        return Inputs.gaussian(4, 2, shape.hiddenSize(), 1);
    }

    public float[][] input() {
        return Inputs.gaussian(5, batch, shape.hiddenSize(), 0.3);
    }

    public KvData kv() {
        return new KvData(shape.attention(), batch, context);
    }

    @Override
    public double[] expected(int row) {
        KvData kv = kv();
        return new ReferenceLayer(shape, (projection, x) -> weights(projection).times(x), norms()[0], norms()[1])
                .step(Reference.doubles(input()[row]), kv.keys(row, context - 1), kv.values(row, context - 1));
    }

    @Override
    public Contender kneecap(Team team, int copies, Arena arena) {
        Function<Projection, List<PackedWeights>> weights = byProjection(data -> data.packed(copies, arena));
        KvData.Paged paged = kv().paged(copies, arena);
        float[][] norms = norms();
        List<DecoderLayer> layers = IntStream.range(0, copies)
                .mapToObj(copy -> new DecoderLayer(
                        shape, each -> weights.apply(each).get(copy), norms[0], norms[1], paged.cache(), team))
                .toList();
        MemorySegment input = Inputs.segment(arena, input());
        MemorySegment output = Inputs.floats(arena, batch, shape.hiddenSize());
        IntConsumer call = copy -> layers.get(copy).step(paged.batches().get(copy), input, output);
        // A layer's first step allocates its activations.
        IntStream.range(0, copies).forEach(call);
        return Contender.vector(call, output);
    }

    @Override
    public List<Contender> ggml(Ggml ggml, int copies) {
        Function<Projection, List<MemorySegment>> weights = byProjection(data -> data.tensors(copies, ggml));
        List<GgmlAttention> caches = GgmlAttention.copies(ggml, kv(), copies);
        var graph = new GgmlLayer(ggml);
        return Stream.of(GgmlAttention.Path.values())
                .map(path -> Contender.of(
                        ggml.codePath() + " " + path.key(),
                        ggml.graphs(
                                copies,
                                copy -> graph.steps(each -> weights.apply(each).get(copy), caches.get(copy), path))))
                .toList();
    }

    /** The tensors that all of ggml's graphs share. */
    private final class GgmlLayer {
        private final Ggml ggml;
        private final MemorySegment input;
        private final MemorySegment positions;
        private final List<MemorySegment> norms;

        GgmlLayer(Ggml ggml) {
            this.ggml = ggml;
            Arena arena = Arena.ofAuto();
            input = ggml.tensor(Precision.F32, Inputs.segment(arena, input()), shape.hiddenSize(), batch);
            positions = ggml.integers(
                    IntStream.generate(() -> context - 1).limit(batch).toArray());
            norms = Stream.of(norms())
                    .map(norm -> ggml.tensor(Precision.F32, Inputs.segment(arena, norm), norm.length))
                    .toList();
        }

        List<MemorySegment> steps(
                Function<Projection, MemorySegment> weights, GgmlAttention cache, GgmlAttention.Path path) {
            BiFunction<Projection, MemorySegment, MemorySegment> project =
                    (each, x) -> ggml.op("mul_mat", weights.apply(each), x);
            AttentionShape heads = shape.attention();
            MemorySegment normed = RowProblem.rmsNorm(ggml, input, norms.getFirst());
            MemorySegment query = RowProblem.rope(
                    ggml,
                    project.apply(Projection.QUERY, normed),
                    positions,
                    heads.headSize(),
                    heads.queryHeads(),
                    batch);
            MemorySegment key = RowProblem.rope(
                    ggml, project.apply(Projection.KEY, normed), positions, heads.headSize(), heads.kvHeads(), batch);
            List<MemorySegment> steps =
                    new ArrayList<>(cache.append(path, key, project.apply(Projection.VALUE, normed)));
            MemorySegment attended =
                    ggml.op("reshape_2d", cache.attend(path, query), (long) heads.queryFloats(), (long) batch);
            MemorySegment hidden = ggml.op("add", project.apply(Projection.OUTPUT, attended), input);

            normed = RowProblem.rmsNorm(ggml, hidden, norms.getLast());
            MemorySegment gated = ggml.op(
                    "swiglu_split", project.apply(Projection.GATE, normed), project.apply(Projection.UP, normed));
            steps.add(ggml.op("add", project.apply(Projection.DOWN, gated), hidden));
            return steps;
        }
    }
}
