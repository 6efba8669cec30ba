package dev.kneecap.jmh.commands;

import java.io.IOException;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Something that users do, to be timed at several sizes.
 *
 * @param unit what a size counts
 * @param action makes the input for a size, and returns the work to time
 */
record Job(String name, String unit, List<Integer> sizes, IntFunction<Timed> action) {
    interface Timed {
        Cost run() throws IOException, InterruptedException;
    }

    /** The peak is of resident memory for a process, and of the heap for work in this one. */
    record Cost(double wallSeconds, double cpuSeconds, double peakMegabytes) {}
}
