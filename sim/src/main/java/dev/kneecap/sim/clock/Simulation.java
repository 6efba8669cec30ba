package dev.kneecap.sim.clock;

import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.log.RequestLog;
import dev.kneecap.analysis.point.Driver;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.Phase;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Replies;
import dev.kneecap.analysis.point.Timing;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.analysis.workload.Request;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.Set;
import java.util.function.Function;

/** Runs one point in simulated time. */
public final class Simulation {
    private static final int EVENTS_BETWEEN_POLLS = 1 << 16;
    private static final double DEFAULT_WARM_UP_FRACTION = 0.1;

    private Simulation() {}

    /**
     * Gives a point with no size of its own about this many requests, and a warm-up. It ends under full load, as a
     * tail in which the server drains would lower its throughput.
     */
    public static PointPlan sized(PointPlan plan, int requests) {
        if (plan.isSized()) {
            return plan;
        }
        Timing timing = plan.timing();
        Phase warmUp = timing.warmUp().isNone() ? Phase.of(DEFAULT_WARM_UP_FRACTION) : timing.warmUp();
        Rule size = plan.load() instanceof Load.Rate rate
                ? new Rule.MaxDuration(requests / rate.requestsPerSecond() + timing.rampUpSeconds())
                : new Rule.MaxCompleted(
                        Math.clamp(10L * plan.load().maxConcurrency(), requests, RequestLog.MAX_REQUESTS / 2));
        return plan.with(size).with(new Timing(timing.rampUpSeconds(), warmUp, timing.coolDown()));
    }

    public static Measurement run(
            PointPlan plan, Iterator<Request> requests, Function<Replies, SimulatedServer> serverFor, Watcher watcher) {
        var made = new ArrayList<SimulatedServer>();
        var driver = new Driver(plan, requests, replies -> {
            made.add(serverFor.apply(replies));
            return made.getFirst();
        });
        SimulatedServer server = made.getFirst();
        double now = 0;
        while (!driver.isDone()) {
            watcher.progress(driver.progress(now));
            if (watcher.isInterrupted()) {
                driver.interrupt(now);
            }
            now = runEvents(driver, server, now);
        }
        return driver.measurement(Origin.SIMULATED, Instant.EPOCH, server.stats(), Set.of());
    }

    /** At one instant the server completes work first, then the client sends, and then the server starts more. */
    private static double runEvents(Driver driver, SimulatedServer server, double from) {
        double now = from;
        for (int event = 0; event < EVENTS_BETWEEN_POLLS && !driver.isDone(); event++) {
            double clientSeconds = driver.nextEventSeconds();
            if (clientSeconds > now) {
                double serverSeconds = server.startWork(now, clientSeconds);
                if (serverSeconds <= clientSeconds) {
                    now = serverSeconds;
                    server.completeWork(now);
                    continue;
                }
                now = clientSeconds;
            }
            driver.advanceTo(now);
        }
        return now;
    }
}
