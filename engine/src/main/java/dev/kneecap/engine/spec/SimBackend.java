package dev.kneecap.engine.spec;

import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.result.TimingNoise;
import dev.kneecap.analysis.result.Trial;
import dev.kneecap.engine.kernel.KernelCosts;
import dev.kneecap.engine.options.Fields;
import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.sim.batch.Deployment;
import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.calibrate.Calibration;
import dev.kneecap.sim.catalogue.Model;
import dev.kneecap.sim.catalogue.ModelConfig;
import dev.kneecap.sim.cost.MeasuredCost;
import dev.kneecap.sim.cost.Terms;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A simulated vLLM server.
 *
 * @param calibration null if its terms are the catalogue's
 */
public record SimBackend(
        ModelConfig model,
        ServerSpec server,
        Deployment deployment,
        @Nullable Calibration calibration) implements Backend {

    /** Reads the value of {@code --backend}, which must be of kind {@code sim}. */
    public static SimBackend parse(String optionText) {
        return of(RunOptions.parse("--backend", optionText, "kind"));
    }

    public static SimBackend of(JsonNode keys) {
        return new Fields("--backend", keys).read(fields -> {
            fields.only("kind", "sim");
            return read(fields);
        });
    }

    static SimBackend read(Fields fields) {
        DescribedServer described = DescribedServer.read(fields);
        return fields.has("kernels")
                ? timed(fields, described.model(), described.server())
                : new SimBackend(
                        described.model(),
                        described.server(),
                        described.server().deployment(),
                        described.calibration());
    }

    private static SimBackend timed(Fields fields, ModelConfig config, ServerSpec described) {
        Model model = config.model();
        ServerSpec server = described.with(Terms.NONE);
        fields.require(
                server.placement().tp() == 1
                        && Stream.of("dtype", "kv_cache_dtype", "engine", "front_end", "calibration")
                                .noneMatch(fields::has),
                "kernels= gives the step times as they were measured, so tp and dtype cannot change them, nor an engine or a calibration");
        fields.require(
                model.experts().count() == 0,
                "kernels= times dense layers, and " + model.name() + " is a mixture of experts");
        MeasuredCost cost = KernelCosts.read(Path.of(fields.required("kernels", fields::text)), model);
        if (!fields.has("max_num_seqs")) {
            server = server.withLimits(
                    cost.layer().largestBatch(), server.batching().maxNumBatchedTokens());
        }
        return new SimBackend(config, server, server.deployment(cost), null);
    }

    /** Why the calibration's data does not support this point of the server; empty if it does, or if there is none. */
    public List<String> doubts(Measurement point) {
        return calibration == null ? List.of() : calibration.doubts(server, point);
    }

    /** How well its step times are known for these points' requests; null unless they are from kernel timings. */
    public @Nullable TimingNoise timingNoise(List<Measurement> points) {
        double context = points.stream()
                .map(point -> Trial.of(point).lengths())
                .mapToDouble(lengths -> Objects.requireNonNullElse(lengths.input(), 0.0)
                        + Objects.requireNonNullElse(lengths.output(), 0.0) / 2)
                .max()
                .orElse(0);
        return deployment.cost() instanceof MeasuredCost measured ? measured.noise(context) : null;
    }

    @Override
    public String description() {
        int replicas = server.replicas().count();
        return (replicas > 1 ? replicas + " replicas of " : "")
                + (deployment.cost() instanceof MeasuredCost measured
                        ? deployment.modelName() + " at the step times of a " + measured.source()
                        : new DescribedServer(model, server, calibration).description())
                + (calibration == null ? "" : ", calibrated");
    }
}
