package dev.kneecap.sim.batch;

import dev.kneecap.sim.cost.Step;
import dev.kneecap.sim.cost.StepCost;

/**
 * A run of steps in which nothing happens but decoding. Each context grows by a token a step, so the steps' times are
 * an arithmetic series, and the whole run can be taken in one jump.
 *
 * @param growthSeconds how much longer each step is than the one before
 */
record QuietRun(int steps, double firstStepSeconds, double growthSeconds) {
    static final QuietRun NONE = new QuietRun(0, 0, 0);

    /** The longest run that finishes no sequence, preempts none, and takes less than the time given. */
    static QuietRun longest(Scheduler scheduler, StepCost cost, double secondsAvailable) {
        DecodeBatch batch = scheduler.decoding;
        if (!scheduler.isOnlyDecoding() || batch.stepsToNextEvent() == 1) {
            return NONE;
        }
        double first = cost.seconds(Step.decoding(batch.size(), batch.contextTokens()));
        double growth = cost.secondsPerContextToken(batch.size()) * batch.contextGrowth();
        var run = new QuietRun((int) batch.stepsToNextEvent() - 1, first, growth);
        if (run.seconds() >= secondsAvailable) {
            // The quadratic's root, in the form that stays accurate when the growth is tiny or zero.
            double linear = first - growth / 2;
            double root = 2 * secondsAvailable / (linear + Math.sqrt(linear * linear + 2 * growth * secondsAvailable));
            run = run.shortenedTo((long) root);
            run = run.steps > 0 && run.seconds() >= secondsAvailable ? run.shortenedTo(run.steps - 1) : run;
        }
        long free = scheduler.pool.free();
        return batch.pagesFor(run.steps) > free ? run.shortenedTo(batch.stepsFedBy(free)) : run;
    }

    private QuietRun shortenedTo(long fewer) {
        return new QuietRun((int) Math.min(steps, fewer), firstStepSeconds, growthSeconds);
    }

    double seconds() {
        return steps * (firstStepSeconds + growthSeconds * (steps - 1) / 2);
    }

    double lastStepSeconds() {
        return firstStepSeconds + growthSeconds * (steps - 1);
    }
}
