package dev.kneecap.jmh.prefix;

import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Target;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.engine.spec.SimBackend;
import dev.kneecap.formats.trace.TraceFile;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Simulated requests a second for a trace with block hashes, on H100s. Name the file with {@code -p trace=FILE}. */
@State(Scope.Thread)
@BenchmarkMode(Mode.Throughput)
@Fork(value = 2, jvmArgsAppend = "-XX:+UseSerialGC")
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 4, time = 1)
public class PrefixCacheBenchmark {
    private static final int REQUESTS = 20_000;
    private static final int STREAMS_PER_REPLICA = 32;

    @Param("mooncake.jsonl")
    public String trace = "";

    @Param({"1", "8"})
    public int replicas;

    @SuppressWarnings("NullAway.Init")
    private Target server;

    @Setup
    public void readTheTrace() {
        server = SimBackend.parse(
                        "model=llama-3.1-8b,gpu=h100,enable_prefix_caching=true,routing=prefix_aware,replicas="
                                + replicas)
                .deployment()
                .target(TraceFile.read(Path.of(trace), TraceFile.Options.DEFAULTS), Watcher.NONE);
    }

    @Benchmark
    @OperationsPerInvocation(REQUESTS)
    public Object requests() {
        return server.measure(
                PointPlan.of(new Load.Concurrent(STREAMS_PER_REPLICA * replicas), new Rule.MaxRequests(REQUESTS)));
    }
}
