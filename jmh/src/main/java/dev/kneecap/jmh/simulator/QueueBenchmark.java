package dev.kneecap.jmh.simulator;

import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.analysis.theory.QueueModel;
import dev.kneecap.sim.queue.SimulatedQueue;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Customers a second through a half-loaded M/M/1 queue: ours, and SSJ's event list on the same generator. */
@State(Scope.Thread)
@BenchmarkMode(Mode.Throughput)
@Fork(value = 2, jvmArgsAppend = "-XX:+UseSerialGC")
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 4, time = 1)
@OperationsPerInvocation(QueueBenchmark.CUSTOMERS)
public class QueueBenchmark {
    static final int CUSTOMERS = 200_000;

    private static final double ARRIVAL_RATE = 1;
    private static final double SERVICE_RATE = 2;

    @Benchmark
    public Object kneecap() {
        return new SimulatedQueue(QueueModel.exponential(1, SERVICE_RATE), Watcher.NONE)
                .measure(PointPlan.of(Load.Rate.poisson(ARRIVAL_RATE), new Rule.MaxRequests(CUSTOMERS)));
    }

    @Benchmark
    public double ssj() {
        return new SsjQueue(ARRIVAL_RATE, SERVICE_RATE).meanLatency(CUSTOMERS);
    }
}
