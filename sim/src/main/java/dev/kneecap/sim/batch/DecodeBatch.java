package dev.kneecap.sim.batch;

import dev.kneecap.sim.catalogue.SlidingWindow;
import org.jspecify.annotations.Nullable;

/**
 * The sequences that gain one token with every step, in order of admission. None is touched by a step: each one's
 * length follows from the step count, and the batch's demand for pages from how many members are at each position in
 * a block. So any number of steps costs the same. A member whose sliding window has filled grows more slowly,
 * so that is an event too, like its finish.
 */
final class DecodeBatch {
    private final int blockSize;
    private final SlidingWindow window;
    private final double perGroup;
    private final FinishHeap finishes = new FinishHeap();
    private final LongestSteps longestSteps = new LongestSteps();
    /** How many new pages the members need in the steps that begin at each step count, modulo the block size. */
    private final int[] newPagesByPhase;

    private @Nullable Sequence latest;
    private long steps;
    private int phase;
    private long joins;

    /** The members' contexts, and their groups of layers in which those still grow; both summed over the groups. */
    private long attendedTokens;

    private long growingGroups;
    private double lastStepEndSeconds;

    DecodeBatch(int blockSize, SlidingWindow window) {
        this.window = window;
        perGroup = 1.0 / window.groups();
        this.blockSize = blockSize;
        newPagesByPhase = new int[blockSize];
    }

    int size() {
        return finishes.size();
    }

    /** The tokens that the members attend to in the next step. */
    double contextTokens() {
        return (double) (attendedTokens + growingGroups) * perGroup;
    }

    /** How many more they attend to in each step than in the one before. */
    double contextGrowth() {
        return (double) growingGroups * perGroup;
    }

    /** The latest to be admitted. */
    @Nullable
    Sequence latest() {
        return latest;
    }

    /** The steps up to and including the one in which a member finishes, or fills its window. */
    long stepsToNextEvent() {
        return finishes.firstStep() - steps;
    }

    /** A member that has all its tokens. */
    @Nullable
    Sequence finished() {
        while (finishes.firstStep() == steps) {
            Sequence first = finishes.first();
            int left = first.outputTokens - generated(first);
            if (left == 0) {
                return first;
            }
            count(first, window.tokens(), -1);
            first.sliding = true;
            count(first, window.tokens(), 1);
            finishes.remove(first);
            finishes.add(first, steps + left);
        }
        return null;
    }

    int generated(Sequence sequence) {
        return sequence.generated + (sequence.heapIndex < 0 ? 0 : (int) (steps - sequence.joinedStep));
    }

    int pagesForNextStep() {
        return newPagesByPhase[phase];
    }

    long pagesFor(int stepCount) {
        long pages = stepCount / blockSize * growingGroups;
        for (int left = stepCount % blockSize, at = phase; left > 0; left--, at = at + 1 == blockSize ? 0 : at + 1) {
            pages += newPagesByPhase[at];
        }
        return pages;
    }

    /** The most steps that this many pages can feed. */
    long stepsFedBy(long pages) {
        long fed = pages / growingGroups * blockSize;
        for (int left = (int) (pages % growingGroups), at = phase;
                left >= newPagesByPhase[at];
                at = at + 1 == blockSize ? 0 : at + 1) {
            left -= newPagesByPhase[at];
            fed++;
        }
        return fed;
    }

    /** Gives every member this many tokens. No step among them was longer than the last. */
    void advance(int stepCount, double lastStepSeconds, double now) {
        steps += stepCount;
        phase = (phase + stepCount) % blockSize;
        attendedTokens += stepCount * growingGroups;
        longestSteps.add(steps, lastStepSeconds);
        lastStepEndSeconds = now;
    }

    void add(Sequence sequence) {
        sequence.joinedStep = steps;
        sequence.joinedTurn = joins++;
        sequence.sliding = sequence.computed >= window.tokens();
        int toFillWindow = sequence.sliding ? Integer.MAX_VALUE : window.tokens() - sequence.computed;
        finishes.add(sequence, steps + Math.min(sequence.outputTokens - sequence.generated, toFillWindow));
        count(sequence, sequence.computed, 1);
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
        count(sequence, sequence.computed, -1);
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

    private void count(Sequence sequence, int computed, int sign) {
        int groups = sign * (sequence.sliding ? window.fullGroups() : window.groups());
        newPagesByPhase[Math.floorMod(phase - computed, blockSize)] += groups;
        growingGroups += groups;
        attendedTokens += sign * window.attended(computed);
    }
}
