package dev.kneecap.kernels.reference;

import dev.kneecap.kernels.layer.LayerShape;
import dev.kneecap.kernels.layer.Projection;
import java.util.List;
import java.util.function.BiFunction;

/** The decoder layer's definition, for one sequence. */
public final class ReferenceLayer {
    private final LayerShape shape;
    private final BiFunction<Projection, double[], double[]> project;
    private final float[] attentionNorm;
    private final float[] feedForwardNorm;

    public ReferenceLayer(
            LayerShape shape,
            BiFunction<Projection, double[], double[]> project,
            float[] attentionNorm,
            float[] feedForwardNorm) {
        this.shape = shape;
        this.project = project;
        this.attentionNorm = attentionNorm;
        this.feedForwardNorm = feedForwardNorm;
    }

    /** Adds the new token's key and value, rounded as the cache would store them, to those of the earlier tokens. */
    public double[] step(double[] input, List<float[]> keys, List<float[]> values) {
        int position = keys.size();
        double[] normed = Reference.rmsNorm(input, attentionNorm, shape.normEpsilon());
        keys.add(stored(turned(project.apply(Projection.KEY, normed), position)));
        values.add(stored(project.apply(Projection.VALUE, normed)));
        double[] query = turned(project.apply(Projection.QUERY, normed), position);
        double[] attended = Reference.attention(shape.attention(), query, keys, values);
        double[] hidden = sum(input, project.apply(Projection.OUTPUT, attended));

        normed = Reference.rmsNorm(hidden, feedForwardNorm, shape.normEpsilon());
        double[] gated = Reference.swiGlu(project.apply(Projection.GATE, normed), project.apply(Projection.UP, normed));
        return sum(hidden, project.apply(Projection.DOWN, gated));
    }

    private double[] turned(double[] x, int position) {
        return Reference.rope(x, shape.attention().headSize(), shape.ropeBase(), position);
    }

    private float[] stored(double[] x) {
        float[] stored = new float[x.length];
        for (int i = 0; i < x.length; i++) {
            stored[i] = shape.attention().kvType().round((float) x[i]);
        }
        return stored;
    }

    private static double[] sum(double[] a, double[] b) {
        return Reference.each(a.length, i -> a[i] + b[i]);
    }
}
