package dev.kneecap.analysis.load;

import dev.kneecap.analysis.workload.Request;
import java.util.Comparator;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** A user who is ready at a time, either with the next turn of a conversation or for a new one. */
record Pending(double readySeconds, @Nullable Request turn) {
    static PriorityQueue<Pending> queue() {
        return new PriorityQueue<>(Comparator.comparingDouble(Pending::readySeconds));
    }
}
