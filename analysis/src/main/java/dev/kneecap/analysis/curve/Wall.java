package dev.kneecap.analysis.curve;

import dev.kneecap.analysis.stats.Scatter;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.StatUtils;
import org.apache.commons.math3.stat.regression.SimpleRegression;
import org.jspecify.annotations.Nullable;

/**
 * Whether a sweep went far enough: throughput stopped rising, beyond noise, over a stretch at its top that is wide
 * enough for a real rise to have shown. Slopes here are of log throughput against log load, so 1 is growth in
 * proportion to the load, whatever the units and the grid.
 *
 * @param plateau the throughput at which the curve levels off or turns back; null unless the wall was found
 */
public record Wall(@Nullable Double plateau, String reason) {
    /** 5% for each doubling of the load. */
    private static final double FLAT_SLOPE = Math.log(1.05) / Math.log(2);

    /** The slope to rule out. A rounded curve x/(x+k) rises this fast at 60% of its plateau. */
    private static final double RISING_SLOPE = 0.4;

    /** Below its wall, an open loop serves all that it is offered. */
    private static final double RISING_SLOPE_OF_RATE = 1;

    /** Above this, a curve has not yet begun to bend. */
    private static final double STEEP_SLOPE = 0.5;

    /** Standard errors by which a rise must be ruled out. It is high because several stretches get a try. */
    private static final double SURE = 3.5;

    /** Standard errors beyond which a difference is more than noise. */
    private static final double BEYOND_NOISE = 2;

    private static final double ASSUMED_NOISE = 0.03;
    /** How many points' worth of scatter that assumption counts for. The scatter of fewer is mostly their bends. */
    private static final double TRUST_IN_ASSUMED = 8;

    /** A point's own error leaves out what differs from one point to the next. */
    private static final double LEAST_NOISE = 0.01;

    /** A point this far above the plateau shows that the plateau is not the server's limit. */
    private static final double MUCH_HIGHER = 1.15;

    public boolean found() {
        return plateau != null;
    }

    public static Wall of(Curve curve) {
        List<Reading> readings =
                Reading.of(curve).stream().filter(Reading::fitsLogAxes).toList();
        if (readings.size() < 2) {
            return new Wall(null, "fewer than two loads show the server's throughput");
        }
        if (endsInLoneFall(readings)) {
            return new Wall(null, "throughput fell at the last load alone, straight after a steep rise");
        }
        Wall wall = atTheTop(
                withoutSpikes(withErrors(readings)),
                curve.axis().equals(Axis.RATE) ? RISING_SLOPE_OF_RATE : RISING_SLOPE);
        double peak = curve.peak().map(OperatingPoint::throughput).orElse(0.0);
        if (wall.plateau != null && peak > MUCH_HIGHER * highest(readings).throughput()) {
            return new Wall(null, "throughput levelled off, but an unthrottled or marked point reached much more");
        }
        return wall;
    }

    /** Where errors are not stated, the curve's own scatter is weighed against the noise that is assumed. */
    private static List<Reading> withErrors(List<Reading> readings) {
        if (readings.size() < TRUST_IN_ASSUMED) {
            return readings;
        }
        double scatter = Scatter.of(
                readings.stream().mapToDouble(Reading::load).toArray(),
                readings.stream().mapToDouble(Reading::throughput).toArray());
        double error =
                Math.sqrt((readings.size() * scatter * scatter + TRUST_IN_ASSUMED * ASSUMED_NOISE * ASSUMED_NOISE)
                        / (readings.size() + TRUST_IN_ASSUMED));
        return readings.stream()
                .map(each -> each.relativeError() != null
                        ? each
                        : new Reading(each.load(), each.throughput(), error, each.overloaded()))
                .toList();
    }

    /** Leaves out a lone dip, and a lone jump from a level that the curve returns to. No server's throughput does either. */
    private static List<Reading> withoutSpikes(List<Reading> readings) {
        return IntStream.range(0, readings.size())
                .filter(i -> i < 2 || i == readings.size() - 1 || !isSpike(readings.subList(i - 2, i + 2)))
                .mapToObj(readings::get)
                .toList();
    }

    /** Whether the third of four readings is one. */
    private static boolean isSpike(List<Reading> four) {
        double into = errorsOfRise(four.get(1), four.get(2));
        double outOf = errorsOfRise(four.get(2), four.get(3));
        boolean wasLevel = four.get(0).slopeTo(four.get(1)) < four.get(1).slopeTo(four.get(2)) / 2;
        return (into < -BEYOND_NOISE && outOf > BEYOND_NOISE)
                || (into > BEYOND_NOISE && outOf < -BEYOND_NOISE && wasLevel);
    }

    private static double errorsOfRise(Reading from, Reading to) {
        return Math.log(to.throughput() / from.throughput()) / Math.hypot(noise(from), noise(to));
    }

    /** Widens a stretch down from the top load until it is plainly flat or plainly rising. */
    private static Wall atTheTop(List<Reading> readings, double risingSlope) {
        SimpleRegression stretch = new SimpleRegression();
        double variances = 0;
        boolean wideEnough = false;
        for (Reading reading : readings.reversed()) {
            stretch.addData(Math.log(reading.load()), Math.log(reading.throughput()));
            variances += noise(reading) * noise(reading);
            if (stretch.getN() < 2) {
                continue;
            }
            double slope = stretch.getSlope();
            double error = Math.sqrt(variances / (double) stretch.getN() / stretch.getXSumSquares());
            double errorWithScatter = stretch.getN() > 2 ? Math.max(error, stretch.getSlopeStdErr()) : error;
            wideEnough = SURE * error <= risingSlope;
            if (slope - (wideEnough ? BEYOND_NOISE : SURE) * error > FLAT_SLOPE) {
                return stillRising();
            }
            if (wideEnough
                    && slope <= Math.max(FLAT_SLOPE, BEYOND_NOISE * error)
                    && slope + SURE * errorWithScatter <= risingSlope) {
                return new Wall(plateau(readings), "throughput stopped rising at the top of the sweep");
            }
        }
        return wideEnough && stretch.getSlope() > FLAT_SLOPE
                ? stillRising()
                : new Wall(null, "the loads are too close together, for their noise, to tell a plateau from a rise");
    }

    private static Wall stillRising() {
        return new Wall(null, "throughput had not levelled off at the top of the sweep");
    }

    /** Such a fall is as likely one bad point as a collapse, unless the point's error or its queue vouches for it. */
    private static boolean endsInLoneFall(List<Reading> readings) {
        int count = readings.size();
        Reading last = readings.getLast();
        if (count < 3 || last.overloaded() || last.relativeError() != null) {
            return false;
        }
        Reading top = readings.get(count - 2);
        double fall = Math.log(top.throughput() / last.throughput());
        return top.equals(highest(readings))
                && fall > BEYOND_NOISE * Math.hypot(noise(top), noise(last))
                && readings.get(count - 3).slopeTo(top) > STEEP_SLOPE;
    }

    /** The median of the readings within noise of the highest, which alone would be the luckiest of them. */
    private static double plateau(List<Reading> readings) {
        Reading highest = highest(readings);
        double floor = highest.throughput() * (1 - BEYOND_NOISE * noise(highest));
        List<Reading> level =
                readings.stream().filter(each -> each.throughput() >= floor).toList();
        // The first to come that close is usually still on its way up.
        int arriving = level.getFirst().equals(highest) ? 0 : 1;
        return StatUtils.percentile(
                level.stream().skip(arriving).mapToDouble(Reading::throughput).toArray(), 50);
    }

    private static Reading highest(List<Reading> readings) {
        return Collections.max(readings, Comparator.comparingDouble(Reading::throughput));
    }

    private static double noise(Reading reading) {
        Double known = reading.relativeError();
        return known == null ? ASSUMED_NOISE : Math.max(known, LEAST_NOISE);
    }
}
