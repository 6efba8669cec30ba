package dev.kneecap.jmh.kernels;

import dev.kneecap.formats.kernel.JmhFile;
import dev.kneecap.formats.kernel.JmhPair;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/** Puts what the timed JVM knows about a call into JMH's results, so that the JSON stands alone. */
public final class CallFacts implements InternalProfiler {
    private static final Map<String, String> UNITS = Map.of(
            JmhFile.BYTES, "B/op", JmhFile.FLOPS, "FLOP/op", JmhFile.ALLOCATED, "B/op", JmhPair.TURN_TIME, "ms/op");

    /** JMH makes profilers itself, and runs one benchmark at a time in a JVM. */
    private static volatile Supplier<Map<String, Double>> source = Map::of;

    static void takeFrom(Supplier<Map<String, Double>> facts) {
        source = facts;
    }

    @Override
    public String getDescription() {
        return "A kernel's code path, and the bytes, operations and allocation of a call";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {}

    @Override
    public List<ScalarResult> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        return source.get().entrySet().stream()
                .map(fact -> new ScalarResult(
                        fact.getKey(),
                        fact.getValue(),
                        UNITS.getOrDefault(fact.getKey().replace(JmhPair.AGAINST, ""), "#"),
                        AggregationPolicy.AVG))
                .toList();
    }
}
