package dev.kneecap.sim.catalogue;

import dev.kneecap.analysis.BadInputException;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * A dense decoder with gated feed-forward layers and full attention.
 *
 * @param dtype the format that the checkpoint is stored in
 */
public record Model(
        String name,
        int layers,
        int hiddenSize,
        int heads,
        int kvHeads,
        int headSize,
        int feedForwardSize,
        int vocabularySize,
        int maxContextTokens,
        boolean tiedEmbeddings,
        Dtype dtype) {

    private static final List<String> MODELLED_TYPES = List.of("llama", "mistral", "qwen2", "qwen3");
    private static final int MAX_DIMENSION = 100_000_000;

    /** Reads a Hugging Face {@code config.json}, and refuses one whose step cost would be a guess. */
    static Model fromConfig(String name, JsonNode config) {
        String type = config.path("model_type").asString("");
        BadInputException.require(
                MODELLED_TYPES.contains(type),
                "model_type '" + type + "' is not modelled; the simulator knows the dense types "
                        + String.join(", ", MODELLED_TYPES));
        int context = dimension(config, "max_position_embeddings");
        // Qwen names a window and then switches it off; Mistral has no switch.
        boolean windowed = config.path("use_sliding_window").asBoolean(type.equals("mistral"))
                && config.path("sliding_window").isNumber()
                && config.path("sliding_window").asLong() < context;
        BadInputException.require(!windowed, "sliding-window attention is not modelled");
        String quantization =
                config.path("quantization_config").path("quant_method").asString("");
        BadInputException.require(
                !config.hasNonNull("quantization_config")
                        || quantization.equals("fp8")
                        || quantization.equals("fbgemm_fp8"),
                "quantization '" + quantization
                        + "' is not modelled; for fp8, give the unquantized config.json and dtype=fp8");
        int hidden = dimension(config, "hidden_size");
        int heads = dimension(config, "num_attention_heads");
        return new Model(
                name,
                dimension(config, "num_hidden_layers"),
                hidden,
                heads,
                config.hasNonNull("num_key_value_heads") ? dimension(config, "num_key_value_heads") : heads,
                config.hasNonNull("head_dim") ? dimension(config, "head_dim") : hidden / heads,
                dimension(config, "intermediate_size"),
                dimension(config, "vocab_size"),
                context,
                config.path("tie_word_embeddings").asBoolean(false),
                quantization.isEmpty() ? Dtype.BF16 : Dtype.FP8);
    }

    private static int dimension(JsonNode config, String key) {
        JsonNode value = config.path(key);
        BadInputException.require(
                value.isInt() && value.intValue() > 0 && value.intValue() <= MAX_DIMENSION,
                key + " is missing, or is not a positive whole number");
        return value.intValue();
    }

    /** The weights of the attention and feed-forward products, in all layers. */
    public double layerParameters() {
        return (double) layers * hiddenSize * (2.0 * (heads + kvHeads) * headSize + 3.0 * feedForwardSize);
    }

    /** The weights of the output head; the input embedding has as many. */
    public double headParameters() {
        return (double) vocabularySize * hiddenSize;
    }

    public double embeddingParameters() {
        return headParameters() * (tiedEmbeddings ? 1 : 2);
    }
}
