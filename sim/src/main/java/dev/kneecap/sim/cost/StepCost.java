package dev.kneecap.sim.cost;

/**
 * The time of a step. With the rest of the step held still it must be a straight line in the decode context, which is
 * what lets a run of steps be summed in closed form.
 */
public interface StepCost {
    double seconds(Step step);

    /** That line's slope, for a batch of this many decodes. */
    double secondsPerContextToken(int decodes);
}
