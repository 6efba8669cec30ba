package dev.kneecap.analysis.workload;

import dev.kneecap.analysis.BadInputException;
import java.util.Iterator;
import java.util.List;

/** Requests that a real service received, in order of arrival, the first at time 0. */
public record Trace(List<Request> arrivals) implements Workload {
    public Trace {
        BadInputException.require(!arrivals.isEmpty(), "the trace has no requests");
        arrivals = List.copyOf(arrivals);
    }

    /** Starts again after the last request, so that a trace's lengths can feed a point of any size. */
    @Override
    public Iterator<Request> requests(long seed) {
        return new Iterator<>() {
            private int next;

            @Override
            public boolean hasNext() {
                return true;
            }

            @Override
            public Request next() {
                Request request = arrivals.get(next);
                next = next + 1 == arrivals.size() ? 0 : next + 1;
                return request;
            }
        };
    }
}
