package dev.kneecap.kernels.reference;

import dev.kneecap.kernels.attention.AttentionShape;
import dev.kneecap.kernels.product.GgmlMatrix;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;

/** The kernels' definitions, for one row. They share no layout and no loop with the kernels. */
public final class Reference {
    private Reference() {}

    public static double[] doubles(float[] values) {
        return each(values.length, i -> values[i]);
    }

    public static double[] product(GgmlMatrix weights, double[] x) {
        return each(weights.outputs(), output -> {
            double sum = 0;
            for (int input = 0; input < x.length; input++) {
                sum += weights.get(output, input) * x[input];
            }
            return sum;
        });
    }

    /** Each token's key and value is {@code [kvHeads][headSize]}. */
    public static double[] attention(AttentionShape shape, double[] query, List<float[]> keys, List<float[]> values) {
        int size = shape.headSize();
        double[] result = new double[query.length];
        for (int head = 0; head < shape.queryHeads(); head++) {
            int kv = head / shape.groupSize() * size;
            double[] scores = new double[keys.size()];
            for (int token = 0; token < scores.length; token++) {
                float[] key = keys.get(token);
                for (int d = 0; d < size; d++) {
                    scores[token] += query[head * size + d] * key[kv + d];
                }
            }
            double[] weights = softmax(each(scores.length, token -> scores[token] / Math.sqrt(size)));
            for (int token = 0; token < scores.length; token++) {
                float[] value = values.get(token);
                for (int d = 0; d < size; d++) {
                    result[head * size + d] += weights[token] * value[kv + d];
                }
            }
        }
        return result;
    }

    public static double[] rmsNorm(double[] x, float[] weights, double epsilon) {
        double rms = Math.sqrt(Arrays.stream(x).map(value -> value * value).sum() / x.length + epsilon);
        return each(x.length, i -> x[i] / rms * weights[i]);
    }

    public static double[] rope(double[] x, int headSize, double base, int position) {
        int half = headSize / 2;
        return each(x.length, i -> {
            double angle = position / Math.pow(base, (double) (i % half) / half);
            double partner = i % headSize < half ? -x[i + half] : x[i - half];
            return x[i] * Math.cos(angle) + partner * Math.sin(angle);
        });
    }

    public static double[] swiGlu(double[] gate, double[] up) {
        return each(gate.length, i -> gate[i] / (1 + Math.exp(-gate[i])) * up[i]);
    }

    public static double[] softmax(double[] x) {
        double max = Arrays.stream(x).max().orElseThrow();
        double[] weights = each(x.length, i -> Math.exp(x[i] - max));
        double total = Arrays.stream(weights).sum();
        return each(x.length, i -> weights[i] / total);
    }

    public static int argmax(double[] x) {
        int place = 0;
        double max = Double.NEGATIVE_INFINITY;
        for (int i = 0; i < x.length; i++) {
            if (x[i] > max) {
                max = x[i];
                place = i;
            }
        }
        return place;
    }

    /** The worst difference, as a share of the greatest exact value. NaN if a result is. */
    public static double error(double[] exact, double[] got) {
        double greatest = Arrays.stream(exact).map(Math::abs).reduce(Double.MIN_NORMAL, Math::max);
        return Arrays.stream(each(exact.length, i -> Math.abs(got[i] - exact[i])))
                        .reduce(0, Math::max)
                / greatest;
    }

    static double[] each(int length, IntToDoubleFunction element) {
        double[] result = new double[length];
        Arrays.setAll(result, element);
        return result;
    }
}
