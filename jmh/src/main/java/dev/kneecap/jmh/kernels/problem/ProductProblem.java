package dev.kneecap.jmh.kernels.problem;

import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.jmh.kernels.ggml.Ggml;
import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.Team;
import dev.kneecap.kernels.product.GgmlMatrix;
import dev.kneecap.kernels.product.PackedWeights;
import dev.kneecap.kernels.product.SkinnyProduct;
import dev.kneecap.kernels.reference.Reference;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** A batch of f32 activations times a matrix of weights, with whatever preparation the activations need. */
public final class ProductProblem implements Problem {
    private final int outputs;
    private final int inputs;
    private final int batch;
    private final Precision precision;

    public ProductProblem(KernelCase work) {
        outputs = work.size("outputs");
        inputs = work.size("inputs");
        batch = work.batch();
        precision = Inputs.precision(work.format());
        GgmlMatrix.checkShape(outputs, inputs, precision);
    }

    @Override
    public long bytes() {
        return outputs * precision.bytes(inputs);
    }

    @Override
    public long flops() {
        return 2L * outputs * inputs * batch;
    }

    public WeightData weights() {
        return new WeightData(1, outputs, inputs, precision);
    }

    private float[][] activations() {
        return Inputs.gaussian(2, batch, inputs, 1);
    }

    @Override
    public double[] expected(int row) {
        return weights().times(Reference.doubles(activations()[row]));
    }

    @Override
    public Contender kneecap(Team team, int copies, Arena arena) {
        List<PackedWeights> weights = weights().packed(copies, arena);
        SkinnyProduct product = new SkinnyProduct(team);
        MemorySegment input = Inputs.segment(arena, activations());
        MemorySegment output = Inputs.floats(arena, batch, outputs);
        return Contender.vector(copy -> product.multiply(weights.get(copy), input, output), output);
    }

    @Override
    public List<Contender> ggml(Ggml ggml, int copies) {
        List<MemorySegment> weights = weights().tensors(copies, ggml);
        MemorySegment input = ggml.tensor(Precision.F32, Inputs.segment(Arena.ofAuto(), activations()), inputs, batch);
        return List.of(Contender.of(
                ggml.codePath(), ggml.graphs(copies, copy -> List.of(ggml.op("mul_mat", weights.get(copy), input)))));
    }
}
