package dev.kneecap.analysis.kernel;

/** What some threads of a device can read from memory, and compute in f32, as measured. */
public record Ceilings(double gbPerS, double gflopPerS) {
    /** The least time that the ceilings allow for a row's work, over the time that it took. */
    public double share(KernelTiming row) {
        return Math.max(row.gbPerS() / gbPerS, row.gflopPerS() / gflopPerS);
    }

    /** The log of the largest factor between these ceilings and those of another run. */
    public double driftFrom(Ceilings other) {
        return Math.max(Math.abs(Math.log(gbPerS / other.gbPerS)), Math.abs(Math.log(gflopPerS / other.gflopPerS)));
    }

    /** The operations a byte above which arithmetic is the limit. */
    public double ridge() {
        return gflopPerS / gbPerS;
    }
}
