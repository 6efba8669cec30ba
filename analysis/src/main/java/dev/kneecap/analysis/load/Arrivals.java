package dev.kneecap.analysis.load;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.random.Randomness;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import umontreal.ssj.randvar.GammaAcceptanceRejectionGen;

/**
 * How the gaps between the requests of an open loop are drawn.
 *
 * @param burstiness the shape of the gaps' gamma distribution, as in vLLM's benchmark: 1 is Poisson, less is burstier
 */
public record Arrivals(double burstiness) {
    public static final Arrivals CONSTANT = new Arrivals(Double.POSITIVE_INFINITY);
    public static final Arrivals POISSON = new Arrivals(1);

    private static final int SEEDS_TRIED = 16;
    private static final long SEEDS_APART = 1L << 32;

    public static Arrivals parse(String key) {
        return Stream.of(CONSTANT, POISSON)
                .filter(arrivals -> arrivals.key().equalsIgnoreCase(key))
                .findFirst()
                .orElseThrow(() -> new BadInputException("unknown arrivals '" + key + "'; use constant or poisson"));
    }

    public String key() {
        if (equals(CONSTANT)) {
            return "constant";
        }
        return equals(POISSON) ? "poisson" : "gamma(" + burstiness + ")";
    }

    /**
     * A seed, drawn from this one, whose first arrivals come at very nearly the rate that is asked for. They still bunch
     * as they would, but a short point then tests the load that it is named for.
     */
    public long seedOnRate(long seed, int arrivals) {
        return LongStream.range(0, SEEDS_TRIED)
                .mapToObj(tried -> seed + tried * SEEDS_APART)
                .map(candidate -> Map.entry(
                        candidate,
                        Math.abs(DoubleStream.generate(gaps(candidate))
                                        .limit(arrivals)
                                        .sum()
                                - arrivals)))
                .min(Map.Entry.comparingByValue())
                .orElseThrow()
                .getKey();
    }

    /** Gaps with a mean of 1. */
    DoubleSupplier gaps(long seed) {
        if (equals(CONSTANT)) {
            return () -> 1;
        }
        return equals(POISSON)
                ? Randomness.ARRIVALS.exponentials(seed)
                : new GammaAcceptanceRejectionGen(Randomness.ARRIVALS.stream(seed), burstiness, burstiness)::nextDouble;
    }
}
