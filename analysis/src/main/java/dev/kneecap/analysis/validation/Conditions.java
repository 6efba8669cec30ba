package dev.kneecap.analysis.validation;

import dev.kneecap.analysis.Keyed;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * How well a trial's points are measured.
 *
 * @param noise a formula's relative standard deviation, in throughput and in latency
 * @param outlierShare the share of a formula's points that are about a third too high or too low
 * @param errorsStated whether the points carry their errors, as Kneecap's own do
 * @param turns how many times a simulated point gets through its streams, where its length is fixed
 */
public record Conditions(double noise, double outlierShare, boolean errorsStated, Grid grid, int turns) {
    public static final Conditions USUAL = new Conditions(0.03, 0, true, Grid.GEOMETRIC, 10);

    public enum Grid implements Keyed {
        /** Eight loads, each about 1.6 times the last. */
        GEOMETRIC,
        /** Ten even steps. */
        LINEAR,
        /** Twenty even steps. */
        DENSE;

        DoubleStream loads(double top) {
            int steps = this == DENSE ? 20 : 10;
            return this == GEOMETRIC
                    ? IntStream.range(0, 8).mapToDouble(i -> top * Math.pow(1.6, i - 7))
                    : IntStream.rangeClosed(1, steps).mapToDouble(i -> top * i / steps);
        }
    }

    static Conditions random(RandomGenerator random) {
        return new Conditions(
                List.of(0.01, 0.03, 0.06).get(random.nextInt(3)),
                random.nextInt(5) == 0 ? 0.1 : 0,
                random.nextBoolean(),
                Grid.values()[random.nextInt(Grid.values().length)],
                random.nextBoolean() ? 5 : 20);
    }

    /** The groups that a trial belongs to, when scores are broken down. */
    List<String> labels() {
        return List.of(
                "noise " + Math.round(100 * noise) + "%",
                outlierShare > 0 ? "outliers" : "no outliers",
                errorsStated ? "errors stated" : "errors unstated",
                grid.key() + " grid",
                turns + " turns");
    }
}
