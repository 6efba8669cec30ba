package dev.kneecap.sim.catalogue;

import dev.kneecap.analysis.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;

/** Finds models, GPUs and engines by name. */
public final class Catalogue {
    public static final String DEFAULT_MODEL = "llama-3.1-8b";

    private static final long MAX_CONFIG_BYTES = 1 << 20;
    private static final ObjectMapper JSON = new JsonMapper();
    private static final JsonNode MODELS = resource("models.json");
    private static final JsonNode GPUS = resource("gpus.json");
    private static final JsonNode ENGINES = resource("engines.json");

    private Catalogue() {}

    /** A catalogue name in any letter case, with or without its owner and tuning, or the path of a config.json. */
    public static Model model(String nameOrPath) {
        return config(nameOrPath).model();
    }

    public static List<String> modelNames() {
        return List.copyOf(MODELS.propertyNames());
    }

    /** The configuration of such a model, which is known to be modelled. */
    public static ModelConfig config(String nameOrPath) {
        String name = nameOrPath
                .toLowerCase(Locale.ROOT)
                .replaceAll(
                        "^.*/(meta-)?|^meta-|(-instruct|-chat|-hf|-it)+$|(?<=8x7b)(-instruct)?-v0\\.1$|-instruct(?=-v)",
                        "");
        Path path = Path.of(nameOrPath);
        Path config = Files.isDirectory(path) ? path.resolve("config.json") : path;
        if (Files.isRegularFile(config)) {
            return fromFile(config);
        }
        BadInputException.require(
                MODELS.has(name),
                "model '" + nameOrPath + "' is neither a config.json nor in the catalogue: "
                        + String.join(", ", MODELS.propertyNames()));
        return new ModelConfig(name, MODELS.get(name));
    }

    private static ModelConfig fromFile(Path config) {
        try {
            BadInputException.require(Files.size(config) <= MAX_CONFIG_BYTES, "over 1 MB, which no config.json is");
            Path folder = config.toAbsolutePath().normalize().getParent();
            Path name = folder == null || !config.endsWith("config.json") ? config.getFileName() : folder.getFileName();
            var read = new ModelConfig(String.valueOf(name), JSON.readTree(config));
            var _ = read.model();
            return read;
        } catch (BadInputException e) {
            throw e.at(config.toString());
        } catch (JacksonException e) {
            throw new BadInputException(config + ": not a model's config.json: " + e.getOriginalMessage(), e);
        } catch (IOException e) {
            throw new BadInputException(config + ": cannot be read: " + e.getMessage(), e);
        }
    }

    public static Gpu gpu(String name) {
        String key = key(GPUS, "gpu", name);
        JsonNode gpu = GPUS.get(key);
        return new Gpu(
                key,
                gpu.get("memory_gib").asDouble(),
                gpu.get("memory_gb_per_s").asDouble(),
                gpu.get("bf16_tflops").asDouble(),
                gpu.get("fp8_tflops").asDouble(),
                gpu.get("link_gb_per_s").asDouble(),
                new Gpu.Shares(
                        gpu.get("bandwidth_share").asDouble(),
                        gpu.get("bf16_share").asDouble(),
                        gpu.get("fp8_share").asDouble()),
                gpu.get("max_num_seqs").asInt(),
                gpu.get("max_num_batched_tokens").asInt());
    }

    public static Engine engine(String name) {
        String key = key(ENGINES, "engine", name);
        JsonNode engine = ENGINES.get(key);
        return new Engine(
                key,
                engine.get("layer_us").asDouble(),
                engine.get("all_reduce_us").asDouble(),
                engine.get("sequence_us").asDouble(),
                engine.get("arithmetic_share").asDouble());
    }

    private static String key(JsonNode table, String what, String name) {
        String key = name.toLowerCase(Locale.ROOT).replaceAll("[ _-]", "").replace("tensorrt", "trt");
        BadInputException.require(
                table.has(key),
                what + " '" + name + "' is not in the catalogue: " + String.join(", ", table.propertyNames()));
        return key;
    }

    private static JsonNode resource(String name) {
        return JSON.readTree(Catalogue.class.getResourceAsStream(name));
    }
}
