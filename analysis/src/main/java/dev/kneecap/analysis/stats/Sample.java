package dev.kneecap.analysis.stats;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Weighted, non-negative observations with exact nearest-rank quantiles, found without a full sort. One pass chains
 * the observations into narrow buckets; only a bucket that holds a wanted rank is ever sorted.
 */
public final class Sample {
    private static final int MAX_BUCKETS = 4096;
    /** Values over 2^32 times smaller than the largest share the first bucket, so that a zero does not widen all. */
    private static final long BUCKETED_RANGE_BITS = 32L << 52;
    /** Keeps 0.07 x 100, which rounds to just over 7, from becoming rank 8. */
    private static final double RANK_TOLERANCE = 1 - 1e-12;

    final Column values;
    final Column weights;
    final int[] rows;

    private int observations;
    private double weight;
    private double mean = Double.NaN;
    private double variance;
    private double min = Double.POSITIVE_INFINITY;
    private double max = Double.NEGATIVE_INFINITY;

    /** Chains hold positions in {@code rows} plus one, so that zero ends them. */
    private int[] chainHeads = new int[0];

    private int[] chainLinks = new int[0];
    private double[] bucketWeights = new double[0];
    private final Map<Integer, SortedBucket> sortedBuckets = new HashMap<>();

    /** The given rows of a column, less those whose value is missing. */
    public Sample(Column values, Column weights, int[] rows) {
        this.values = values;
        this.weights = weights;
        this.rows = rows;
        if (values.isConstant() && weights.isConstant()) {
            observations = Double.isNaN(values.get(0)) ? 0 : rows.length;
            weight = observations == 0 ? 0 : observations * weights.get(0);
            min = values.get(0);
            max = min;
        } else {
            scan();
        }
        if (min < max) {
            chain();
        } else if (observations > 0) {
            mean = min;
        }
    }

    public static Sample of(double[] values, Column weights) {
        return new Sample(
                Column.of(values), weights, IntStream.range(0, values.length).toArray());
    }

    /** Whether the constructor would make the same sample of these. */
    public boolean isOf(Column otherValues, Column otherWeights, int[] otherRows) {
        return values.matches(otherValues) && weights.matches(otherWeights) && Arrays.equals(rows, otherRows);
    }

    private void scan() {
        int count = 0;
        double total = 0;
        double sum = 0;
        double least = min;
        double most = max;
        for (int row : rows) {
            double value = values.get(row);
            if (!Double.isNaN(value)) {
                double rowWeight = weights.get(row);
                count++;
                total += rowWeight;
                sum += rowWeight * value;
                // Branches that are nearly never taken beat Math.min, which has to look for NaN and -0.
                if (value < least) {
                    least = value;
                }
                if (value > most) {
                    most = value;
                }
            }
        }
        observations = count;
        weight = total;
        mean = sum / total;
        min = least;
        max = most;
    }

    /** The bits of a non-negative double rise with its logarithm, which suits long-tailed latencies. */
    private void chain() {
        int buckets = Math.clamp(observations / 4, 1, MAX_BUCKETS);
        long top = Double.doubleToRawLongBits(max);
        long bottom = Math.max(Math.max(Double.doubleToRawLongBits(min), 0), top - BUCKETED_RANGE_BITS);
        int shift = Long.SIZE - Long.numberOfLeadingZeros((top - bottom) / buckets);
        int[] heads = new int[buckets];
        int[] links = new int[rows.length];
        double[] sums = new double[buckets];
        double squares = 0;
        for (int position = 0; position < rows.length; position++) {
            double value = values.get(rows[position]);
            if (!Double.isNaN(value)) {
                double rowWeight = weights.get(rows[position]);
                int bucket = (int) ((Math.max(Double.doubleToRawLongBits(value), bottom) - bottom) >>> shift);
                links[position] = heads[bucket];
                heads[bucket] = position + 1;
                sums[bucket] += rowWeight;
                squares += rowWeight * (value - mean) * (value - mean);
            }
        }
        chainHeads = heads;
        chainLinks = links;
        bucketWeights = sums;
        variance = squares / weight;
    }

    public int observations() {
        return observations;
    }

    public double weight() {
        return weight;
    }

    public double mean() {
        return mean;
    }

    /** The least value at or under which lies this much weight; infinite if there is not so much. */
    public double valueAtWeight(double wanted) {
        double left = wanted * RANK_TOLERANCE;
        if (left > weight || observations == 0) {
            return Double.POSITIVE_INFINITY;
        }
        for (int bucket = 0; bucket < bucketWeights.length; bucket++) {
            if (left <= bucketWeights[bucket] && chainHeads[bucket] != 0) {
                return sorted(bucket).valueAtWeight(left);
            }
            left -= bucketWeights[bucket];
        }
        return max;
    }

    public Summary summary() {
        if (observations == 0) {
            return Summary.EMPTY;
        }
        var percentiles = new EnumMap<Percentile, Double>(Percentile.class);
        for (Percentile percentile : Percentile.values()) {
            percentiles.put(percentile, valueAtWeight(percentile.quantile() * weight));
        }
        return new Summary(observations, weight, mean, variance, mode(), min, max, percentiles);
    }

    /** The commonest value in the heaviest bucket. */
    private double mode() {
        return bucketWeights.length == 0
                ? min
                : sorted(indexOfLargest(bucketWeights)).commonest();
    }

    private static int indexOfLargest(double[] numbers) {
        int largest = 0;
        for (int i = 1; i < numbers.length; i++) {
            largest = numbers[i] > numbers[largest] ? i : largest;
        }
        return largest;
    }

    private SortedBucket sorted(int bucket) {
        return sortedBuckets.computeIfAbsent(bucket, SortedBucket::new);
    }

    private final class SortedBucket {
        private final double[] distinct;
        private final double[] distinctWeights;

        SortedBucket(int bucket) {
            double[] members = new double[16];
            int size = 0;
            for (int link = chainHeads[bucket]; link != 0; link = chainLinks[link - 1]) {
                members = size < members.length ? members : Arrays.copyOf(members, 2 * size);
                members[size++] = values.get(rows[link - 1]);
            }
            Arrays.sort(members, 0, size);
            int kept = 0;
            double[] sums = new double[size];
            for (int i = 0; i < size; i++) {
                if (kept == 0 || members[i] > members[kept - 1]) {
                    members[kept++] = members[i];
                }
                sums[kept - 1] += weights.isConstant() ? weights.get(0) : 0;
            }
            distinct = Arrays.copyOf(members, kept);
            distinctWeights = Arrays.copyOf(sums, kept);
            for (int link = weights.isConstant() ? 0 : chainHeads[bucket]; link != 0; link = chainLinks[link - 1]) {
                int row = rows[link - 1];
                distinctWeights[Arrays.binarySearch(distinct, values.get(row))] += weights.get(row);
            }
        }

        double valueAtWeight(double wanted) {
            double seen = 0;
            for (int i = 0; i < distinct.length - 1; i++) {
                seen += distinctWeights[i];
                if (seen >= wanted) {
                    return distinct[i];
                }
            }
            return distinct[distinct.length - 1];
        }

        double commonest() {
            return distinct[indexOfLargest(distinctWeights)];
        }
    }
}
