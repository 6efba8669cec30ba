package dev.kneecap.cli;

import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.engine.spec.OutputSpec;
import dev.kneecap.formats.out.JsonValues;
import dev.kneecap.load.progress.ProgressEndpoint;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tools.jackson.databind.node.ObjectNode;

/** The options of {@code benchmark} that say where results and progress go. */
final class BenchmarkOutputs {
    @Option(
            names = {"--outputs", "--output-path"},
            split = ",",
            paramLabel = "NAME",
            description = "dual_json (default), summary_json, json, yaml, csv or plot, alone or as NAME.KIND.")
    private List<String> outputs = new ArrayList<>();

    @Option(
            names = {"--sample-requests", "--output-sampling"},
            paramLabel = "N",
            description = "The requests of each status that a report lists (default: 20).")
    private @Nullable String sampleSize;

    @Option(names = "--progress-url", paramLabel = "URL", description = "Receives PATCH {\"progress\": 0..100}.")
    private @Nullable String progressUrl;

    @Option(names = "--progress-auth", paramLabel = "TOKEN", description = "Its bearer token.")
    private @Nullable String progressToken;

    @Option(names = "--progress-ca-file", paramLabel = "PEM", description = "Certificates to trust for it.")
    private @Nullable Path progressCaFile;

    @Option(names = "--progress-insecure", description = "Do not check its certificate.")
    private boolean progressInsecure;

    void addTo(RunOptions options, BenchmarkLoad load, Consumer<String> notices) {
        options.set("metrics", Keys.of("sample_size", sampleSize));
        List<String> names = outputs.isEmpty() && !options.has("outputs") ? List.of("dual_json") : outputs;
        if (load.isAutoTune() && names.size() > 1) {
            notices.accept("auto-tune writes only the first of --outputs; ignored: "
                    + String.join(", ", names.subList(1, names.size())));
        }
        names.stream()
                .limit(load.isAutoTune() ? 1 : names.size())
                .forEach(name -> options.add("outputs", output(name.strip(), load)));
    }

    private static ObjectNode output(String name, BenchmarkLoad load) {
        int dot = name.lastIndexOf('.');
        boolean dotted = dot > name.lastIndexOf('/');
        String ending = dotted ? name.substring(dot + 1) : name;

        Optional<OutputSpec.Kind> named = OutputSpec.Kind.named(ending);
        OutputSpec.Kind kind = named.filter(_ -> !load.isAutoTune()).orElse(OutputSpec.Kind.DUAL_JSON);
        ObjectNode output = JsonValues.object().put("kind", kind.key()).put("per_point", load.writesEachPoint());
        return named.isPresent() && !dotted
                ? output
                : output.put("path", (dotted ? name.substring(0, dot) : name) + kind.extension());
    }

    Optional<ProgressEndpoint.Address> progressAddress() {
        return Optional.ofNullable(progressUrl)
                .map(url -> new ProgressEndpoint.Address(url, progressToken, progressCaFile, !progressInsecure));
    }
}
