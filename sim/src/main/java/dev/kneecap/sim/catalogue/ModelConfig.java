package dev.kneecap.sim.catalogue;

import dev.kneecap.analysis.BadInputException;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** A Hugging Face {@code config.json}, and the name that it goes by. */
public record ModelConfig(String name, JsonNode json) {
    private static final List<String> MODELLED_TYPES = List.of(
            "llama", "mistral", "mixtral", "qwen2", "qwen2_moe", "qwen3", "qwen3_moe", "gemma2", "gemma3_text", "opt");
    private static final int MAX_DIMENSION = 100_000_000;

    /** Refuses a model whose step cost would be a guess. */
    public Model model() {
        BadInputException.require(
                MODELLED_TYPES.contains(type()),
                "model_type '" + type() + "' is not modelled; the simulator knows "
                        + String.join(", ", MODELLED_TYPES));
        boolean opt = type().equals("opt");
        int hidden = dimension("hidden_size");
        int heads = dimension("num_attention_heads");
        Experts experts = experts();
        return new Model(
                name,
                dimension("num_hidden_layers"),
                hidden,
                heads,
                dimension("num_key_value_heads", heads),
                dimension("head_dim", hidden / heads),
                experts.count() > 0
                        ? dimension("shared_expert_intermediate_size", 0)
                        : dimension(opt ? "ffn_dim" : "intermediate_size"),
                opt ? 2 : 3,
                experts,
                window(),
                dimension("vocab_size"),
                dimension("max_position_embeddings"),
                json.path("tie_word_embeddings").asBoolean(opt || type().startsWith("gemma")),
                dtype());
    }

    private String type() {
        return json.path("model_type").asString("");
    }

    private Dtype dtype() {
        String quantization =
                json.path("quantization_config").path("quant_method").asString("");
        BadInputException.require(
                !json.hasNonNull("quantization_config")
                        || List.of("fp8", "fbgemm_fp8").contains(quantization),
                "quantization '" + quantization
                        + "' is not modelled; for fp8, give the unquantized config.json and dtype=fp8");
        return quantization.isEmpty() ? Dtype.BF16 : Dtype.FP8;
    }

    private Experts experts() {
        boolean mixtral = type().equals("mixtral");
        if (!mixtral && !type().endsWith("_moe")) {
            return Experts.NONE;
        }
        BadInputException.require(
                dimension("decoder_sparse_step", 1) == 1
                        && json.path("mlp_only_layers").isEmpty(),
                "a mixture with dense layers among its sparse ones is not modelled");
        var experts = new Experts(
                dimension(mixtral ? "num_local_experts" : "num_experts"),
                dimension("num_experts_per_tok"),
                dimension(mixtral ? "intermediate_size" : "moe_intermediate_size"));
        BadInputException.require(experts.active() <= experts.count(), "num_experts_per_tok exceeds the experts");
        return experts;
    }

    /** Qwen names a window and then switches it off; the others have no switch. */
    private SlidingWindow window() {
        int tokens = json.path("use_sliding_window").asBoolean(!type().startsWith("qwen"))
                ? dimension("sliding_window", Integer.MAX_VALUE)
                : Integer.MAX_VALUE;
        int layers = dimension("num_hidden_layers");
        return tokens >= dimension("max_position_embeddings")
                ? SlidingWindow.NONE
                : SlidingWindow.of(tokens, Math.clamp(windowedLayers(layers), 0, layers), layers);
    }

    private long windowedLayers(int layers) {
        if (json.path("layer_types").isArray()) {
            return json.get("layer_types")
                    .valueStream()
                    .filter(kind -> kind.asString("").equals("sliding_attention"))
                    .count();
        }
        return switch (type()) {
            case "mistral", "mixtral" -> layers;
            case "gemma2" -> layers - layers / 2;
            case "gemma3_text" -> layers - layers / dimension("sliding_window_pattern", 6);
            case "llama", "opt" -> 0;
            default -> layers - json.path("max_window_layers").asLong(layers);
        };
    }

    private int dimension(String key, int fallback) {
        return json.hasNonNull(key) ? dimension(key) : fallback;
    }

    private int dimension(String key) {
        JsonNode value = json.path(key);
        BadInputException.require(
                value.isInt() && value.intValue() > 0 && value.intValue() <= MAX_DIMENSION,
                key + " is missing, or is not a positive whole number");
        return value.intValue();
    }
}
