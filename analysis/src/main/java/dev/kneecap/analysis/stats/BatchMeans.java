package dev.kneecap.analysis.stats;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.math3.stat.StatUtils;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;

/**
 * Standard errors for a sample whose observations are in order of time, and depend on their neighbours. The sample is
 * cut into a few long batches, which are nearly independent.
 */
public final class BatchMeans {
    private static final int BATCHES = 10;
    /** How many errors either way a quantile's is read from. A nearer look would miss a jump in the tail. */
    private static final double REACH = 2;

    private final Sample sample;
    private final double[] quantiles;
    private final SummaryStatistics means = new SummaryStatistics();
    private final List<SummaryStatistics> sharesAbove = new ArrayList<>();

    /** Works out the errors of the mean, and of these quantiles, which must be in rising order. */
    public BatchMeans(Sample sample, double... quantiles) {
        this.sample = sample;
        this.quantiles = quantiles;
        double[] thresholds = Arrays.stream(quantiles)
                .map(quantile -> sample.valueAtWeight(quantile * sample.weight()))
                .toArray();
        Arrays.stream(quantiles).forEach(_ -> sharesAbove.add(new SummaryStatistics()));
        int[] rows = sample.rows;
        for (long batch = 0; batch < BATCHES; batch++) {
            addBatch((int) (batch * rows.length / BATCHES), (int) ((batch + 1) * rows.length / BATCHES), thresholds);
        }
    }

    private void addBatch(int from, int to, double[] thresholds) {
        double[] weightByThresholdsPassed = new double[thresholds.length + 1];
        double sum = 0;
        for (int position = from; position < to; position++) {
            double value = sample.values.get(sample.rows[position]);
            if (!Double.isNaN(value)) {
                double weight = sample.weights.get(sample.rows[position]);
                int passed = 0;
                for (double threshold : thresholds) {
                    passed += (int) (Double.doubleToRawLongBits(threshold - value) >>> 63);
                }
                weightByThresholdsPassed[passed] += weight;
                sum += weight * value;
            }
        }
        double total = StatUtils.sum(weightByThresholdsPassed);
        double above = total;
        for (int i = 0; i < thresholds.length && total > 0; i++) {
            above -= weightByThresholdsPassed[i];
            sharesAbove.get(i).addValue(above / total);
        }
        if (total > 0) {
            means.addValue(sum / total);
        }
    }

    public boolean isKnown() {
        return means.getN() >= BATCHES / 2;
    }

    public double errorOfMean() {
        return error(means);
    }

    /** Woodruff's method: the error in the share that lies above the quantile, read back through the distribution. */
    public double errorOfQuantile(double quantile) {
        double independent = Math.sqrt(quantile * (1 - quantile) / sample.observations());
        double share = Math.max(independent, error(sharesAbove.get(Arrays.binarySearch(quantiles, quantile))));
        double low = Math.max(0, quantile - REACH * share);
        double high = Math.min(1, quantile + REACH * share);
        return share
                * (sample.valueAtWeight(high * sample.weight()) - sample.valueAtWeight(low * sample.weight()))
                / (high - low);
    }

    private static double error(SummaryStatistics batches) {
        return batches.getStandardDeviation() / Math.sqrt((double) batches.getN());
    }
}
