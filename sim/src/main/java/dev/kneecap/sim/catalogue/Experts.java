package dev.kneecap.sim.catalogue;

/**
 * The routed experts of each layer.
 *
 * @param active how many each token goes to
 * @param size an expert's feed-forward size
 */
public record Experts(int count, int active, int size) {
    public static final Experts NONE = new Experts(0, 0, 0);

    /** How many of them a step of this many tokens is expected to need, if all are equally popular. */
    public double touchedBy(int tokens) {
        return count == 0 ? 0 : count * (1 - Math.pow(1 - (double) active / count, tokens));
    }
}
