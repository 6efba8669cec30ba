package dev.kneecap.engine.spec;

import dev.kneecap.engine.kernel.KernelCosts;
import dev.kneecap.engine.options.Fields;
import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.calibrate.Calibration;
import dev.kneecap.sim.catalogue.Catalogue;
import dev.kneecap.sim.catalogue.Model;
import dev.kneecap.sim.catalogue.ModelConfig;
import dev.kneecap.sim.cost.Term;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * A simulated server as the keys of {@code --backend} and a calibration describe it. It need not fit its GPUs.
 *
 * @param calibration null if its terms are the catalogue's
 */
public record DescribedServer(
        ModelConfig model, ServerSpec server, @Nullable Calibration calibration) {
    /** With the model, the keys whose effect only the catalogue knows. */
    public static final List<String> HARDWARE_KEYS =
            List.of("gpu", "tp", "dtype", "kv_cache_dtype", "gpu_memory_utilization");

    public static final String NO_HARDWARE =
            "the fit was not told the server's model and GPU, so it cannot say what other hardware would do; calibrate with --backend model=...,gpu=...";

    private static final List<String> NOT_SETTINGS = List.of("kind", "model", "calibration", "kernels");

    public static DescribedServer read(Fields fields) {
        Optional<CalibrationFile> file =
                fields.text("calibration").map(Path::of).map(CalibrationFile::read);
        ModelConfig model = fields.text("model")
                .map(Catalogue::config)
                .or(() -> file.map(CalibrationFile::model))
                .orElseGet(() -> Catalogue.config(fields.text("kernels")
                        .map(Path::of)
                        .map(KernelCosts::modelOf)
                        .orElse(Catalogue.DEFAULT_MODEL)));
        ServerSpec server = file.isPresent()
                ? calibrated(fields, model.model(), file.get())
                : ServerOptions.read(fields, model.model());
        return new DescribedServer(
                model, server, file.map(CalibrationFile::calibration).orElse(null));
    }

    /** The calibration's settings are the defaults. Its pool's size holds only for the memory that it was found with. */
    private static ServerSpec calibrated(Fields fields, Model model, CalibrationFile file) {
        fields.require(
                !file.calibration().standIn()
                        || (!fields.has("model") && HARDWARE_KEYS.stream().noneMatch(fields::has)),
                NO_HARDWARE);
        fields.require(!fields.has("front_end"), "a calibration has its own delays, so it takes no front_end");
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

    /** Whether its model and GPU only stand in for a server that was measured. */
    public boolean isStandIn() {
        return calibration != null && calibration.standIn();
    }

    public String description() {
        return isStandIn()
                ? model.name() + " on the server that was measured"
                : server.placement().description();
    }

    /** The keys of {@code --backend} that a calibration keeps as the server's settings. */
    public static ObjectNode settings(ObjectNode keys) {
        return keys.deepCopy().remove(NOT_SETTINGS);
    }
}
