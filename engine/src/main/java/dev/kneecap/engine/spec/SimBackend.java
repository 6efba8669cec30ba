package dev.kneecap.engine.spec;

import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.engine.kernel.KernelCosts;
import dev.kneecap.engine.options.Fields;
import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.sim.batch.Deployment;
import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.calibrate.Calibration;
import dev.kneecap.sim.catalogue.Catalogue;
import dev.kneecap.sim.catalogue.Model;
import dev.kneecap.sim.catalogue.ModelConfig;
import dev.kneecap.sim.cost.MeasuredCost;
import dev.kneecap.sim.cost.Term;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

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
    private static final List<String> NOT_SETTINGS = List.of("kind", "model", "calibration", "kernels");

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
        Optional<CalibrationFile> file =
                fields.text("calibration").map(Path::of).map(CalibrationFile::read);
        ModelConfig model = fields.text("model")
                .map(Catalogue::config)
                .or(() -> file.map(CalibrationFile::model))
                .orElseGet(() -> Catalogue.config("llama-3.1-8b"));
        if (fields.has("kernels")) {
            return timed(fields, model);
        }
        ServerSpec server = file.isPresent()
                ? calibrated(fields, model.model(), file.get())
                : ServerOptions.read(fields, model.model());
        return new SimBackend(
                model,
                server,
                server.deployment(),
                file.map(CalibrationFile::calibration).orElse(null));
    }

    /** The calibration's settings are the defaults. Its pool's size holds only for the memory that it was found with. */
    private static ServerSpec calibrated(Fields fields, Model model, CalibrationFile file) {
        ObjectNode settings = file.settings().deepCopy();
        fields.keys().stream()
                .filter(key -> !NOT_SETTINGS.contains(key))
                .forEach(key -> settings.set(key, fields.raw(key)));
        Supplier<ServerSpec> read =
                () -> new Fields("--backend", settings).read(merged -> ServerOptions.read(merged, model));
        ServerSpec server = read.get();
        ServerSpec fitted = file.server();
        boolean sameMemory = server.placement().equals(fitted.placement())
                && server.pool().blockSize() == fitted.pool().blockSize()
                && server.pool().memoryUtilization() == fitted.pool().memoryUtilization();
        if (!sameMemory && !fields.has("kv_blocks")) {
            settings.remove("kv_blocks");
        }
        return read.get().with(sameMemory ? fitted.terms() : fitted.terms().without(Term.KV_POOL));
    }

    private static SimBackend timed(Fields fields, ModelConfig config) {
        Model model = config.model();
        ServerSpec server = ServerOptions.read(fields, model);
        fields.require(
                server.placement().tp() == 1
                        && Stream.of("dtype", "kv_cache_dtype", "engine", "calibration")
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

    /** The keys of {@code --backend} that a calibration keeps as the server's settings. */
    public static ObjectNode settings(ObjectNode keys) {
        return keys.deepCopy().remove(NOT_SETTINGS);
    }

    /** Why the calibration's data does not support this point of the server; empty if it does, or if there is none. */
    public List<String> doubts(Measurement point) {
        return calibration == null ? List.of() : calibration.doubts(server, point);
    }

    @Override
    public String description() {
        int replicas = server.replicas().count();
        return (replicas > 1 ? replicas + " replicas of " : "")
                + (deployment.cost() instanceof MeasuredCost measured
                        ? deployment.modelName() + " at the step times of a " + measured.source()
                        : server.placement().description())
                + (calibration == null ? "" : ", calibrated");
    }
}
