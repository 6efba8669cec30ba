package dev.kneecap.load.serve;

/** Durations in seconds, counted in Prometheus buckets. */
final class Histogram {
    private static final double[] UPPER_BOUNDS = {
        0.001,
        0.0025,
        0.005,
        0.0075,
        0.01,
        0.025,
        0.05,
        0.075,
        0.1,
        0.25,
        0.5,
        0.75,
        1,
        2.5,
        5,
        7.5,
        10,
        20,
        40,
        80,
        160,
        640,
        2560,
        Double.POSITIVE_INFINITY
    };

    private final long[] counts = new long[UPPER_BOUNDS.length];
    private double sum;

    void add(double seconds) {
        int bucket = 0;
        while (seconds > UPPER_BOUNDS[bucket]) {
            bucket++;
        }
        counts[bucket]++;
        sum += seconds;
    }

    /** The lines of its samples. */
    String text(String name, String labels) {
        var text = new StringBuilder();
        long count = 0;
        for (int i = 0; i < counts.length; i++) {
            count += counts[i];
            String bound = Double.isFinite(UPPER_BOUNDS[i]) ? Double.toString(UPPER_BOUNDS[i]) : "+Inf";
            text.append("%s_bucket{%s,le=\"%s\"} %s\n".formatted(name, labels, bound, count));
        }
        return text
                + "%s_count{%s} %s\n".formatted(name, labels, count)
                + "%s_sum{%s} %s\n".formatted(name, labels, sum);
    }
}
