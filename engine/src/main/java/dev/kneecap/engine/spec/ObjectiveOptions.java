package dev.kneecap.engine.spec;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.metrics.Objectives;
import dev.kneecap.engine.options.Fields;
import dev.kneecap.engine.options.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Reads {@code --slo}, and the objectives that GuideLLM's goodput profile takes under {@code --metrics}. */
final class ObjectiveOptions {
    private static final double DEFAULT_ATTAINMENT = 0.95;

    private ObjectiveOptions() {}

    static Objectives read(Fields spec, Fields metrics, Fields profile) {
        var slos = new ArrayList<Slo>();
        spec.items("slos").forEach(slo -> slos.add(BadInputException.at("--slo", () -> Slo.parse(slo.asString("")))));
        boolean goodput = profile.text("kind").equals(Optional.of("goodput"));
        double attainment = goodput
                ? profile.number("target_attainment", Range.OPEN_FRACTION).orElse(DEFAULT_ATTAINMENT)
                : DEFAULT_ATTAINMENT;
        profile.require(attainment >= Latency.Statistic.P50.quantile(), "target_attainment must be 0.5 or more");
        // If that share of requests keeps every limit at once, then so does each latency's percentile at or below it.
        Latency.Statistic statistic = Arrays.stream(Latency.Statistic.values())
                .filter(each -> each.quantile() <= attainment)
                .toList()
                .getLast();
        Fields limits = metrics.object("slo");
        BiConsumer<String, Latency.Metric> add = (key, metric) -> limits.number(key, Range.POSITIVE)
                .ifPresent(ms -> slos.add(new Slo(new Latency(metric, statistic), ms)));
        add.accept("ttft_ms", Latency.Metric.TTFT);
        add.accept("tpot_ms", Latency.Metric.TPOT);
        add.accept("e2el_ms", Latency.Metric.E2E);
        limits.done();
        return new Objectives(List.copyOf(slos), goodput ? attainment : 0);
    }
}
