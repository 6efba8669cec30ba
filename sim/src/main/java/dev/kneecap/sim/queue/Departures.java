package dev.kneecap.sim.queue;

import java.util.Arrays;

/** The jobs in service, soonest departure first: a binary heap on plain arrays, since it is the queue's inner loop. */
final class Departures {
    private double[] seconds = new double[16];
    private int[] ids = new int[16];
    private int size;

    Departures() {
        seconds[0] = Double.POSITIVE_INFINITY;
    }

    int size() {
        return size;
    }

    /** Infinite if there is none. */
    double firstSeconds() {
        return seconds[0];
    }

    void add(int id, double departureSeconds) {
        if (size == ids.length) {
            seconds = Arrays.copyOf(seconds, 2 * size);
            ids = Arrays.copyOf(ids, 2 * size);
        }
        int at = size++;
        while (at > 0 && seconds[(at - 1) / 2] > departureSeconds) {
            at = move((at - 1) / 2, at);
        }
        seconds[at] = departureSeconds;
        ids[at] = id;
    }

    int removeFirst() {
        int first = ids[0];
        int last = --size;
        int at = 0;
        for (int child = 1; child < last; child = 2 * at + 1) {
            child += child + 1 < last && seconds[child + 1] < seconds[child] ? 1 : 0;
            if (seconds[child] >= seconds[last]) {
                break;
            }
            at = move(child, at);
        }
        move(last, at);
        seconds[last] = Double.POSITIVE_INFINITY;
        return first;
    }

    private int move(int from, int to) {
        seconds[to] = seconds[from];
        ids[to] = ids[from];
        return from;
    }
}
