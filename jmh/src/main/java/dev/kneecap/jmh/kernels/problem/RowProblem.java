package dev.kneecap.jmh.kernels.problem;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.jmh.kernels.ggml.Ggml;
import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.Team;
import dev.kneecap.kernels.reference.Reference;
import dev.kneecap.kernels.rows.Argmax;
import dev.kneecap.kernels.rows.RmsNorm;
import dev.kneecap.kernels.rows.Rope;
import dev.kneecap.kernels.rows.Softmax;
import dev.kneecap.kernels.rows.SwiGlu;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** One of the kernels that take each row alone. Its inputs rotate, and its output stays in cache. */
final class RowProblem implements Problem {
    private static final int POSITION = 1000;
    private static final int NEOX_ROPE = 2;

    /** A kernel's three forms, over one input, or two for SwiGLU. */
    private interface Call {
        void apply(MemorySegment first, MemorySegment second, MemorySegment output);
    }

    private final KernelCase work;
    private final Kernel kernel;
    private final int width;
    private final int batch;

    RowProblem(KernelCase work) {
        this.work = work;
        kernel = Kernel.parse(work.kernel());
        width = kernel.sizes().stream().mapToInt(work::size).reduce(1, Math::multiplyExact);
        batch = work.batch();
        if (kernel == Kernel.ROPE && work.size("head_size") % 2 != 0) {
            throw new IllegalArgumentException("RoPE needs an even head size");
        }
    }

    @Override
    public long bytes() {
        return (kernel == Kernel.SWIGLU ? 2L : 1L) * batch * width * Float.BYTES;
    }

    /** An exponential or a comparison counts as one operation. */
    @Override
    public long flops() {
        int anElement = switch (kernel) {
            case ARGMAX -> 1;
            case ROPE -> 3;
            case RMSNORM -> 4;
            default -> 5;
        };
        return (long) anElement * batch * width;
    }

    private float[][] input(int which) {
        return Inputs.gaussian(which, batch, width, 2);
    }

    private float[] normWeights() {
        return Inputs.gaussian(3, 1, width, 1)[0];
    }

    private int[] positions() {
        return IntStream.range(POSITION, POSITION + batch).toArray();
    }

    @Override
    public double[] expected(int row) {
        double[] x = Reference.doubles(input(1)[row]);
        return switch (kernel) {
            case RMSNORM -> Reference.rmsNorm(x, normWeights(), Inputs.NORM_EPSILON);
            case ROPE -> Reference.rope(x, work.size("head_size"), Inputs.ROPE_BASE, positions()[row]);
            case SWIGLU -> Reference.swiGlu(x, Reference.doubles(input(2)[row]));
            case SOFTMAX -> Reference.softmax(x);
            default -> new double[] {x[Reference.argmax(x)]};
        };
    }

    /** An argmax is judged by the value that it points to. */
    @Override
    public double[] values(MemorySegment output) {
        if (kernel != Kernel.ARGMAX) {
            return Problem.super.values(output);
        }
        float[][] rows = input(1);
        int[] places = output.toArray(JAVA_INT);
        return IntStream.range(0, batch)
                .mapToDouble(row -> places[row] >= 0 && places[row] < width ? rows[row][places[row]] : Double.NaN)
                .toArray();
    }

    @Override
    public Contender kneecap(Team team, int copies, Arena arena) {
        Function<MemorySegment, MemorySegment> copy =
                source -> arena.allocate(source.byteSize(), Float.BYTES).copyFrom(source);
        List<List<MemorySegment>> inputs = inputs(copies, copy);
        MemorySegment output = Inputs.floats(arena, batch, kernel == Kernel.ARGMAX ? 1 : width);
        Call call = call(team);
        return Contender.vector(
                turn -> call.apply(inputs.get(turn).getFirst(), inputs.get(turn).getLast(), output), output);
    }

    private Call call(Team team) {
        return switch (kernel) {
            case RMSNORM -> unary(new RmsNorm(normWeights(), Inputs.NORM_EPSILON, team)::apply);
            case ROPE -> {
                Rope rope =
                        new Rope(work.size("heads"), Rope.frequencies(work.size("head_size"), Inputs.ROPE_BASE), team);
                int[] positions = positions();
                yield (input, _, output) -> rope.apply(positions, input, output);
            }
            case SWIGLU -> new SwiGlu(width, team)::apply;
            case SOFTMAX -> unary(new Softmax(width, team)::apply);
            default -> unary(new Argmax(width, team)::apply);
        };
    }

    private static Call unary(BiConsumer<MemorySegment, MemorySegment> kernel) {
        return (input, _, output) -> kernel.accept(input, output);
    }

    private List<List<MemorySegment>> inputs(int copies, Function<MemorySegment, MemorySegment> copy) {
        List<MemorySegment> sources = IntStream.rangeClosed(1, kernel == Kernel.SWIGLU ? 2 : 1)
                .mapToObj(which -> Inputs.segment(Arena.ofAuto(), input(which)))
                .toList();
        return Inputs.copies(copies, () -> sources.stream().map(copy).toList());
    }

    @Override
    public List<Contender> ggml(Ggml ggml, int copies) {
        List<List<MemorySegment>> inputs = inputs(copies, source -> ggml.tensor(Precision.F32, source, width, batch));
        MemorySegment weights = ggml.tensor(Precision.F32, Inputs.segment(Arena.ofAuto(), normWeights()), width);
        MemorySegment positions = ggml.integers(positions());
        return List.of(Contender.of(ggml.codePath(), ggml.graphs(copies, copy -> {
            MemorySegment x = inputs.get(copy).getFirst();
            return List.of(
                    switch (kernel) {
                        case RMSNORM -> rmsNorm(ggml, x, weights);
                        case ROPE -> rope(ggml, x, positions, work.size("head_size"), work.size("heads"), batch);
                        case SWIGLU ->
                            ggml.op("swiglu_split", x, inputs.get(copy).getLast());
                        case SOFTMAX -> ggml.op("soft_max", x);
                        default -> ggml.op("argmax", x);
                    });
        })));
    }

    static MemorySegment rmsNorm(Ggml ggml, MemorySegment x, MemorySegment weights) {
        return ggml.op("mul", ggml.op("rms_norm", x, Inputs.NORM_EPSILON), weights);
    }

    static MemorySegment rope(
            Ggml ggml, MemorySegment x, MemorySegment positions, int headSize, long heads, long batch) {
        MemorySegment byHead = ggml.op("reshape_3d", x, (long) headSize, heads, batch);
        // After the base come the settings that stretch a context, here all neutral.
        return ggml.op(
                "rope_ext",
                byHead,
                positions,
                MemorySegment.NULL,
                headSize,
                NEOX_ROPE,
                0,
                (float) Inputs.ROPE_BASE,
                1f,
                0f,
                1f,
                0f,
                0f);
    }
}
