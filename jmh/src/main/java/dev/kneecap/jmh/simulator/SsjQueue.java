package dev.kneecap.jmh.simulator;

import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.random.Randomness;
import java.util.ArrayDeque;
import java.util.Deque;
import umontreal.ssj.randvar.ExponentialGen;
import umontreal.ssj.simevents.Accumulate;
import umontreal.ssj.simevents.Event;
import umontreal.ssj.simevents.Simulator;
import umontreal.ssj.stat.Tally;

/** The baseline: M/M/1 on SSJ's event list, variates and collectors. It keeps means, but no percentiles. */
final class SsjQueue {
    private final Simulator simulator = new Simulator();
    private final ExponentialGen gaps;
    private final ExponentialGen services;
    private final Deque<Double> arrivalTimes = new ArrayDeque<>();
    private final Tally latencies = new Tally();
    private final Accumulate inSystem = new Accumulate(simulator);
    private int toArrive;

    SsjQueue(double arrivalRate, double serviceRate) {
        gaps = new ExponentialGen(Randomness.ARRIVALS.stream(PointPlan.DEFAULT_SEED), arrivalRate);
        services = new ExponentialGen(Randomness.SERVICE_TIMES.stream(PointPlan.DEFAULT_SEED), serviceRate);
    }

    double meanLatency(int customers) {
        toArrive = customers;
        simulator.init();
        new Arrival().schedule(0);
        simulator.start();
        return latencies.average();
    }

    private final class Arrival extends Event {
        Arrival() {
            super(simulator);
        }

        @Override
        public void actions() {
            if (--toArrive > 0) {
                new Arrival().schedule(gaps.nextDouble());
            }
            arrivalTimes.add(simulator.time());
            inSystem.update(arrivalTimes.size());
            if (arrivalTimes.size() == 1) {
                new Departure().schedule(services.nextDouble());
            }
        }
    }

    private final class Departure extends Event {
        Departure() {
            super(simulator);
        }

        @Override
        public void actions() {
            latencies.add(simulator.time() - arrivalTimes.remove());
            inSystem.update(arrivalTimes.size());
            if (!arrivalTimes.isEmpty()) {
                new Departure().schedule(services.nextDouble());
            }
        }
    }
}
