package dev.kneecap.sim.batch;

import org.jspecify.annotations.Nullable;

/**
 * The sequences that gain one token with every step, in order of admission. None is touched by a step: each one's
 * length follows from the step count, and the batch's demand for blocks from how many members are at each position in
 * a block. So any number of steps costs the same.
 */
final class DecodeBatch {
    private final int blockSize;
    private final FinishHeap finishes = new FinishHeap();
    private final LongestSteps longestSteps = new LongestSteps();
    /** How many members need a new block in the steps that begin at each step count, modulo the block size. */
    private final int[] newBlocksByPhase;

    private @Nullable Sequence latest;
    private long steps;
    private int phase;
    private long computedTokens;
    private double lastStepEndSeconds;

    DecodeBatch(int blockSize) {
        this.blockSize = blockSize;
        newBlocksByPhase = new int[blockSize];
    }

    int size() {
        return finishes.size();
    }

    /** The tokens that the members attend to in the next step. */
    long contextTokens() {
        return computedTokens + size();
    }

    /** The latest to be admitted. */
    @Nullable
    Sequence latest() {
        return latest;
    }

    /** The steps up to and including the one in which a member finishes. */
    long stepsToNextFinish() {
        return finishes.firstStep() - steps;
    }

    /** A member that has all its tokens. */
    @Nullable
    Sequence finished() {
        return finishes.firstStep() == steps ? finishes.first() : null;
    }

    int generated(Sequence sequence) {
        return sequence.generated + (sequence.heapIndex < 0 ? 0 : (int) (steps - sequence.joinedStep));
    }

    int blocksForNextStep() {
        return newBlocksByPhase[phase];
    }

    long blocksFor(int stepCount) {
        long blocks = (long) (stepCount / blockSize) * size();
        for (int left = stepCount % blockSize, at = phase; left > 0; left--, at = at + 1 == blockSize ? 0 : at + 1) {
            blocks += newBlocksByPhase[at];
        }
        return blocks;
    }

    /** The most steps that this many blocks can feed. */
    long stepsFedBy(int blocks) {
        long fed = (long) (blocks / size()) * blockSize;
        for (int left = blocks % size(), at = phase;
                left >= newBlocksByPhase[at];
                at = at + 1 == blockSize ? 0 : at + 1) {
            left -= newBlocksByPhase[at];
            fed++;
        }
        return fed;
    }

    /** Gives every member this many tokens. No step among them was longer than the last. */
    void advance(int stepCount, double lastStepSeconds, double now) {
        steps += stepCount;
        phase = (phase + stepCount) % blockSize;
        computedTokens += (long) stepCount * size();
        longestSteps.add(steps, lastStepSeconds);
        lastStepEndSeconds = now;
    }

    void add(Sequence sequence) {
        sequence.joinedStep = steps;
        finishes.add(sequence, steps + sequence.outputTokens - sequence.generated);
        count(sequence, 1);
        sequence.earlier = latest;
        sequence.later = null;
        if (latest != null) {
            latest.later = sequence;
        }
        latest = sequence;
    }

    /** Takes a member out, and brings its own counts up to date. */
    void remove(Sequence sequence) {
        int gained = (int) (steps - sequence.joinedStep);
        if (gained > 0) {
            sequence.generated += gained;
            sequence.computed += gained;
            sequence.lastTokenSeconds = lastStepEndSeconds;
            sequence.sawGap(longestSteps.after(sequence.joinedStep));
        }
        finishes.remove(sequence);
        count(sequence, -1);
        if (sequence.earlier != null) {
            sequence.earlier.later = sequence.later;
        }
        if (sequence.later != null) {
            sequence.later.earlier = sequence.earlier;
        } else {
            latest = sequence.earlier;
        }
        sequence.earlier = null;
        sequence.later = null;
    }

    private void count(Sequence sequence, int sign) {
        newBlocksByPhase[Math.floorMod(phase - sequence.computed, blockSize)] += sign;
        computedTokens += (long) sign * sequence.computed;
    }
}
