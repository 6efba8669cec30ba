package dev.kneecap.analysis.knee;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Where a latency that rises with the load reaches its limit, between the two measured levels around that limit. */
final class Crossing {
    /** A latency to this power is taken to be a straight line in the load: 1 in a closed loop, -1 for a queue. */
    private static final double[] POWERS = {
        -4, -3, -2.2, -1.6, -1.25, -1, -0.75, -0.5, -0.25, 0.01, 0.25, 0.5, 0.75, 1, 1.5, 2
    };

    private static final double POWER_DOUBT = 0.4;
    /** A rise of this much log latency between two levels is a cliff, which could be anywhere between them. */
    private static final double CLIFF = 4;

    private static final double LATE_CLIFF = 0.25;
    private static final double FAR_FROM_THE_LIMIT = 0.3;

    /**
     * A latency at a load.
     *
     * @param logLatency over the limit, so 0 is the limit itself; may be infinite
     * @param weight one over its variance
     */
    record Level(double load, double logLatency, double weight) {}

    private Crossing() {}

    /** One draw of it, from levels in order of load. Empty if none of them is over the limit. */
    static OptionalDouble draw(List<Level> measured, RandomGenerator random) {
        List<Level> levels = rising(measured);
        int above = 0;
        while (above < levels.size() && levels.get(above).logLatency() <= 0) {
            above++;
        }
        if (above == levels.size()) {
            return OptionalDouble.empty();
        }
        Level high = levels.get(above);
        return OptionalDouble.of(
                above == 0
                        ? high.load() * Math.exp(-Math.min(high.logLatency(), 1))
                        : between(
                                above > 1 ? levels.get(above - 2) : null,
                                levels.get(above - 1),
                                high,
                                above + 1 < levels.size() ? levels.get(above + 1) : null,
                                random));
    }

    /** Pools neighbours until the levels rise: isotonic regression. */
    private static List<Level> rising(List<Level> levels) {
        var pools = new ArrayList<Pool>();
        for (Level level : levels) {
            var pool = new Pool(level, level.load(), level.load());
            while (!pools.isEmpty() && pools.getLast().isOutOfOrderWith(pool.mean())) {
                pool = pools.removeLast().with(pool);
            }
            pools.add(pool);
        }
        return pools.stream().map(Pool::level).toList();
    }

    private record Pool(Level mean, double lowestLoad, double highestLoad) {
        boolean isOutOfOrderWith(Level next) {
            return Double.isFinite(mean.logLatency())
                    && (mean.logLatency() > next.logLatency() || mean.load() >= next.load());
        }

        Pool with(Pool next) {
            double weight = mean.weight() + next.mean.weight();
            double share = next.mean.weight() / weight;
            return new Pool(
                    new Level(
                            mean.load() + share * (next.mean.load() - mean.load()),
                            mean.logLatency() + share * (next.mean.logLatency() - mean.logLatency()),
                            weight),
                    lowestLoad,
                    next.highestLoad);
        }

        /** A pool far from the limit is a flat stretch and not noise on a slope, so the limit lies beyond all of it. */
        Level level() {
            double edge = mean.logLatency() > 0 ? lowestLoad : highestLoad;
            double flatness = Math.min(1, Math.abs(mean.logLatency()) / FAR_FROM_THE_LIMIT);
            return new Level(mean.load() + flatness * (edge - mean.load()), mean.logLatency(), mean.weight());
        }
    }

    /** Joins the two levels by a curve that bends about as much as one of their neighbours says. */
    private static double between(
            @Nullable Level lower, Level low, Level high, @Nullable Level higher, RandomGenerator random) {
        Level third = lower == null || (higher != null && random.nextBoolean()) ? higher : lower;
        double power = third == null
                ? random.nextDouble(-1.5, 1)
                : powerThrough(low, high, third) + POWER_DOUBT * random.nextGaussian();
        if (Double.isInfinite(high.logLatency())) {
            // A batch can keep its latency down almost until it is full, which no bend in the lower levels foretells.
            double bent = loadAt(0, low, high, Math.min(power, -POWER_DOUBT));
            return random.nextDouble() < LATE_CLIFF ? bent + random.nextDouble() * (high.load() - bent) : bent;
        }
        double chord = loadAt(0, low, high, 1);
        // Past a cliff the latency climbs in a straight line, which leads back to where it began, unless it also
        // jumped.
        double ledBack = higher == null ? Double.NaN : loadAt(0, high, higher, 1);
        double latest = ledBack >= chord && random.nextBoolean() ? ledBack : high.load();
        boolean cliff = random.nextDouble() < Math.pow((high.logLatency() - low.logLatency()) / CLIFF, 2);
        return cliff ? chord + random.nextDouble() * (latest - chord) : Math.min(latest, loadAt(0, low, high, power));
    }

    /** The power under which a third level lies closest to the line through two. */
    private static double powerThrough(Level low, Level high, Level third) {
        double best = -1;
        double leastMiss = Double.POSITIVE_INFINITY;
        for (double power : POWERS) {
            double miss = Math.abs(loadAt(third.logLatency(), low, high, power) - third.load());
            if (miss < leastMiss) {
                best = power;
                leastMiss = miss;
            }
        }
        return best;
    }

    private static double loadAt(double logLatency, Level low, Level high, double power) {
        double from = Math.exp(power * low.logLatency());
        return low.load()
                + (high.load() - low.load())
                        * (Math.exp(power * logLatency) - from)
                        / (Math.exp(power * high.logLatency()) - from);
    }
}
