package dev.kneecap.sim.catalogue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.sim.batch.Deployment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CatalogueTest {
    private static final String CONFIG = """
            {"model_type": "%s", "num_hidden_layers": 2, "hidden_size": 64, "num_attention_heads": 4,
             "intermediate_size": 128, "vocab_size": 1000, "max_position_embeddings": 8192%s}""";

    @ParameterizedTest
    @CsvSource({
        "meta-llama/Meta-Llama-3.1-8B-Instruct, 8.03",
        "Llama-3.1-70B, 70.55",
        "meta-llama/Llama-2-7b-chat-hf, 6.74",
        "llama-2-13b, 13.02",
        "Qwen/Qwen2.5-14B-Instruct, 14.77",
        "QWEN3-32B, 32.76",
        "llama-3.2-1b, 1.24",
        "qwen2.5-7b, 7.62",
        "qwen3-8b, 8.19",
        "Llama-3.1-405B-Instruct, 405.85",
        "facebook/opt-1.3b, 1.31",
        "mistralai/Mistral-7B-Instruct-v0.1, 7.24",
        "mistralai/Mixtral-8x7B-Instruct-v0.1, 46.70",
        "google/gemma-2-9b-it, 9.24",
        "gemma-3-27b, 27.01",
        "qwen2.5-0.5b, 0.49",
        "Qwen3-30B-A3B, 30.53",
        "Qwen3-235B-A22B, 235.09"
    })
    void modelsHaveTheirPublishedSize(String name, double billions) {
        Model model = Catalogue.model(name);
        assertThat((model.layerParameters() + model.embeddingParameters()) / 1e9)
                .isCloseTo(billions, within(0.01));
    }

    @Test
    void thePoolIsSizedAsVllmSizesIt() {
        Deployment deployment = Deployment.of("llama-3.1-8b", "RTX 4090");
        assertThat(deployment.scheduler().kvBlocks()).isCloseTo(2588, withinPercentage(3));
    }

    @Test
    void windowsFollowEachFamilysPattern() {
        assertThat(Stream.of("mistral-7b-v0.1", "gemma-2-9b", "gemma-3-27b", "qwen3-8b")
                        .map(name -> Catalogue.model(name).window()))
                .containsExactly(
                        new SlidingWindow(4096, 1, 0),
                        new SlidingWindow(4096, 1, 1),
                        new SlidingWindow(1024, 26, 5),
                        SlidingWindow.NONE);
    }

    @Test
    void aModelThatDoesNotFitIsRefused() {
        assertThatThrownBy(() -> Deployment.of("llama-3.1-70b", "h100"))
                .hasMessageContaining("does not fit")
                .hasMessageContaining("raise tp");
    }

    @Test
    void readsAConfigOrItsFolder(@TempDir Path folder) throws IOException {
        Files.writeString(
                folder.resolve("config.json"),
                CONFIG.formatted("qwen2", ", \"sliding_window\": 512, \"use_sliding_window\": false"));
        Model model = Catalogue.model(folder.toString());
        assertThat(List.of(model.kvHeads(), model.headSize())).containsExactly(4, 16);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mamba   | ''                                                  | model_type 'mamba' is not modelled
            mixtral | , "num_local_experts": 8                            | num_experts_per_tok
            llama   | , "quantization_config": {"quant_method": "awq"}    | quantization 'awq'
            llama   | , "head_dim": -1                                    | head_dim
            llama   | , oops                                              | not a model's config.json
            """)
    void refusesWhatItWouldHaveToGuess(String type, String more, String message, @TempDir Path folder)
            throws IOException {
        Path config = Files.writeString(folder.resolve("config.json"), CONFIG.formatted(type, more));
        assertThatThrownBy(() -> Catalogue.model(config.toString()))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(config.toString())
                .hasMessageContaining(message);
    }
}
