package dev.kneecap.analysis.search.ramp;

import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.metrics.Metrics;
import dev.kneecap.analysis.metrics.View;
import dev.kneecap.analysis.point.Caveats;
import dev.kneecap.analysis.point.Curves;
import dev.kneecap.analysis.point.Measurement;
import java.util.List;

/** One point of a ramp, as the ramp judges it. */
public record Rung(Measurement measurement) {
    /** Throughput must grow by this much to count as rising. */
    private static final double MIN_GAIN = 0.05;

    public double load() {
        return measurement.plan().load().value();
    }

    public double throughput() {
        return measurement.metrics().throughput();
    }

    public double servedRate() {
        return measurement.metrics().servedRate();
    }

    /** Requests that a constraint cut off count against the 95% floor too. */
    boolean succeeded() {
        Metrics metrics = measurement.metrics();
        return !measurement.caveats().contains(Caveat.FAILURES)
                && measurement.caveats().stream().noneMatch(Caveat::hidesTheServer)
                && metrics.requests(View.SUCCESSFUL) >= (1 - Caveats.MAX_FAILED_SHARE) * metrics.requests(View.TOTAL);
    }

    boolean fellBehind() {
        return measurement.operatingPoint().isOverloaded();
    }

    public boolean isSustained() {
        return succeeded() && measurement.caveats().isEmpty();
    }

    /** A latency that was not measured keeps no promise. */
    boolean keeps(List<Slo> slos) {
        Curve curve = Curves.of(List.of(measurement)).getFirst();
        return succeeded()
                && slos.stream().allMatch(slo -> {
                    Latency latency = curve.resolve(slo.latency()).value();
                    return latency != null
                            && measurement.metrics().latenciesMs().getOrDefault(latency, Double.POSITIVE_INFINITY)
                                    <= slo.limitMs();
                });
    }

    /** A last step that a bound cut short is asked for less, as it could not gain 5% even on an idle server. */
    boolean isFlatAfter(Rung previous) {
        double gain = 1 + Math.min(MIN_GAIN, (load() / previous.load() - 1) / 2);
        return throughput() < gain * previous.throughput()
                || (measurement.plan().load() instanceof Load.Rate && servedRate() < gain * previous.servedRate());
    }
}
