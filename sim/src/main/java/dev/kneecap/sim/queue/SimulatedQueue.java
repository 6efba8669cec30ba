package dev.kneecap.sim.queue;

import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Target;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.theory.QueueModel;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.analysis.workload.Trace;
import dev.kneecap.sim.clock.Simulation;
import java.util.Iterator;

/** A queue as a target. A job is one token, so its TTFT is its latency. */
public record SimulatedQueue(QueueModel queue, Watcher watcher) implements Target {
    /** Enough to put the mean latency of a half-loaded M/M/1 queue within about half a percent. */
    private static final int DEFAULT_JOBS = 500_000;

    private static final Request JOB = Request.of(0, 1);

    @Override
    public Measurement measure(PointPlan plan) {
        return measure(plan, new Iterator<>() {
            @Override
            public boolean hasNext() {
                return true;
            }

            @Override
            public Request next() {
                return JOB;
            }
        });
    }

    /** With jobs that arrive when a trace's requests did. */
    public Target replaying(Trace trace) {
        return plan -> measure(
                plan,
                trace.arrivals().stream()
                        .map(request -> new Request(0, 1, request.arrivalSeconds(), null, null))
                        .iterator());
    }

    private Measurement measure(PointPlan plan, Iterator<Request> jobs) {
        return Simulation.run(
                Simulation.sized(plan, DEFAULT_JOBS),
                jobs,
                replies -> new QueueServer(queue, plan.seed(), replies),
                watcher);
    }
}
