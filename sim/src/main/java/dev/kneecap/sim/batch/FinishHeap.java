package dev.kneecap.sim.batch;

import java.util.Arrays;

/** The decoding sequences by the step at which each finishes; a binary heap that can also remove from its middle. */
final class FinishHeap {
    private Sequence[] sequences = new Sequence[64];
    private long[] finishSteps = new long[64];
    private int size;

    int size() {
        return size;
    }

    Sequence first() {
        return sequences[0];
    }

    long firstStep() {
        return size == 0 ? Long.MAX_VALUE : finishSteps[0];
    }

    void add(Sequence sequence, long finishStep) {
        if (size == sequences.length) {
            sequences = Arrays.copyOf(sequences, 2 * size);
            finishSteps = Arrays.copyOf(finishSteps, 2 * size);
        }
        settle(size++, sequence, finishStep);
    }

    void remove(Sequence sequence) {
        int hole = sequence.heapIndex;
        sequence.heapIndex = -1;
        if (hole < --size) {
            settle(hole, sequences[size], finishSteps[size]);
        }
    }

    private void settle(int hole, Sequence sequence, long finishStep) {
        int at = hole;
        while (at > 0 && finishSteps[(at - 1) / 2] > finishStep) {
            at = pull((at - 1) / 2, at);
        }
        for (int child = 2 * at + 1; child < size; child = 2 * at + 1) {
            child += child + 1 < size && finishSteps[child + 1] < finishSteps[child] ? 1 : 0;
            if (finishSteps[child] >= finishStep) {
                break;
            }
            at = pull(child, at);
        }
        put(at, sequence, finishStep);
    }

    private int pull(int from, int to) {
        put(to, sequences[from], finishSteps[from]);
        return from;
    }

    private void put(int at, Sequence sequence, long finishStep) {
        sequences[at] = sequence;
        finishSteps[at] = finishStep;
        sequence.heapIndex = at;
    }
}
