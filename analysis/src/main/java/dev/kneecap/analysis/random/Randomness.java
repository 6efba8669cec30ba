package dev.kneecap.analysis.random;

import java.util.SplittableRandom;
import java.util.function.DoubleSupplier;
import umontreal.ssj.rng.LFSR113;
import umontreal.ssj.rng.RandomStream;

/**
 * The independent random streams of a point. Each use has its own, so that two loads or two servers measured with
 * one seed see the same requests and the same luck, and differ only in what was changed.
 */
public enum Randomness {
    ARRIVALS(1),
    PROMPT_LENGTHS(2),
    OUTPUT_LENGTHS(3),
    PREFIXES(4),
    PAUSES(5),
    SERVICE_TIMES(6);

    private final long salt;

    Randomness(long salt) {
        this.salt = salt;
    }

    public RandomStream stream(long seed) {
        // LFSR113 rejects small words, and neighbouring seeds must not give neighbouring states.
        var mixer = new SplittableRandom(new SplittableRandom(seed).nextLong() + salt);
        var stream = new LFSR113();
        stream.setSeed(mixer.ints(4, 128, Integer.MAX_VALUE).toArray());
        return stream;
    }

    /** Exponential variates with mean 1. SSJ's own inversion goes through log1p, which has no intrinsic. */
    public DoubleSupplier exponentials(long seed) {
        RandomStream stream = stream(seed);
        return () -> -Math.log(stream.nextDouble());
    }
}
