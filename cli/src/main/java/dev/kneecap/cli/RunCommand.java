package dev.kneecap.cli;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.engine.spec.RunSpec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import tools.jackson.databind.node.JsonNodeFactory;

@Command(
        name = "run",
        description =
                "Measures a simulated or live server, and finds its knee and capacity. With no options it simulates Llama 3.1 8B on an H100.",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 110,
        footerHeading = "%nValues are key=value pairs or JSON. Examples:%n",
        footer = {
            "  kneecap run --backend kind=sim,model=llama-3.1-70b,gpu=h200,tp=2 --slo ttft_p95=500ms",
            "  kneecap run --backend kind=openai_http,target=http://localhost:8000 \\",
            "      --data prompt_tokens=512,output_tokens=256 --profile kind=concurrent,streams=1,4,16,64,256",
            "  kneecap run --data kind=trace,path=azure.csv --profile kind=replay",
            "  kneecap run --vary max_num_seqs=16,64,256,1024"
        })
final class RunCommand implements Callable<Integer> {
    @Option(
            names = "--backend",
            paramLabel = "KIND",
            description = {
                "What to measure:",
                "  kind=openai_http,target=URL[,model=,api_key=,...]",
                "  kind=sim,model=llama-3.1-8b,gpu=h100[,tp=,dtype=,max_num_seqs=,...]",
                "  kind=queue,servers=1,service_rate=10[,service=,exact=true,...]"
            })
    private @Nullable String backend;

    @Option(
            names = "--profile",
            paramLabel = "KIND",
            description = {
                "Which loads to try. Each also takes warmup, cooldown and rampup_duration:",
                "  kind=auto[,axis=rate|concurrency,precision=0.05] (finds its own)",
                "  kind=sweep[,sweep_size=10,strategy_type=poisson]",
                "  kind=knee,initial_streams=1,5,10,20,40[,adaptive=true]",
                "  kind=concurrent,streams=1,8,64      kind=synchronous",
                "  kind=poisson|constant,rate=1,2,4    kind=throughput",
                "  kind=burst,requests=500             kind=replay[,time_scale=1]"
            })
    private @Nullable String profile;

    @Option(
            names = "--data",
            paramLabel = "KIND",
            description = {
                "The requests:",
                "  kind=synthetic_text,prompt_tokens=N,output_tokens=N[,turns=,...]",
                "  kind=trace,path=FILE (Azure, Mooncake or GuideLLM)",
                "  kind=text_file|csv_file|json_file,path=FILE (ShareGPT too)"
            })
    private List<String> data = new ArrayList<>();

    @Option(
            names = "--constraint",
            paramLabel = "KIND",
            description = {
                "When a point ends. Repeatable:",
                "  kind=max_duration,seconds=60        kind=max_requests,count=1000",
                "  kind=max_errors,count=10            kind=max_error_rate,rate=0.1",
                "  kind=max_global_error_rate,rate=0.1 kind=over_saturation"
            })
    private List<String> constraints = new ArrayList<>();

    @Option(
            names = "--output",
            paramLabel = "FILE",
            description =
                    "A .json, .yaml, .csv, .png or .html file, or kind=json|yaml|csv|plot|html|console[,path=FILE]. Repeatable. "
                            + "Default: benchmarks.json, .csv, .png and .html, numbered so as never to replace an earlier result.")
    private List<String> outputs = new ArrayList<>();

    @Option(
            names = "--vary",
            paramLabel = "SETTING=LIST",
            description = "Sweep a simulator setting instead of the load, as in max_num_seqs=1,2,4.")
    private @Nullable String vary;

    @Option(
            names = "--override",
            arity = "2",
            paramLabel = "PATH LIST",
            hideParamSyntax = true,
            description = "One value for each point, as in --override profile.rate 1,2,4. Repeatable.")
    private List<String> overrides = new ArrayList<>();

    @Option(
            names = "--tokenizer",
            paramLabel = "NAME",
            description =
                    "A tokenizer.json, a model folder or a Hugging Face name. Default: a bundled one, corrected by the server's own counts.")
    private @Nullable String tokenizer;

    @Option(
            names = "--repeat",
            paramLabel = "N",
            description =
                    "Measure every point N times, with other seeds, and average them. Their spread is the noise that 'compare' needs.")
    private @Nullable Integer repeat;

    @Option(names = "--seed", paramLabel = "N", description = "Chooses lengths, text and arrivals (default: 42).")
    private @Nullable String seed;

    @Option(
            names = "--metrics",
            paramLabel = "KEYS",
            description = "sample_size=N|all: the requests of each status that a report lists (default: 20).")
    private @Nullable String metrics;

    @Option(
            names = "--data-column-mapper",
            paramLabel = "KEYS",
            description = "A prompt file's columns, as in column_mappings.text_column=question.")
    private @Nullable String columnMapper;

    @Option(
            names = "--data-loader",
            paramLabel = "KEYS",
            description = "samples=N: use only a prompt file's first rows.")
    private @Nullable String loader;

    @Option(names = "--data-preprocessor", hidden = true)
    private List<String> preprocessors = new ArrayList<>();

    @Option(names = "--data-finalizer", hidden = true)
    private @Nullable String finalizer;

    @Option(
            names = {"-l", "--label"},
            paramLabel = "KEY=VALUE",
            description = "Saved with the report. Repeatable.")
    private Map<String, String> labels = new LinkedHashMap<>();

    @Mixin
    private JobOptions job = new JobOptions();

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec command;

    @Override
    public Integer call() {
        RunOptions options = job.toRunOptions(seed);
        Optional.ofNullable(backend).ifPresent(options::backend);
        Optional.ofNullable(profile).ifPresent(options::profile);
        Optional.ofNullable(repeat)
                .map(JsonNodeFactory.instance::numberNode)
                .ifPresent(times -> options.set("repeat", times));
        data.forEach(options::data);
        constraints.forEach(options::constraint);
        labels.forEach(options::label);
        (outputs.isEmpty() && !options.has("outputs")
                        ? List.of("kind=json", "kind=csv", "kind=plot", "kind=html")
                        : outputs)
                .forEach(options::output);
        for (int i = 0; i < overrides.size(); i += 2) {
            options.override(overrides.get(i), overrides.get(i + 1));
        }
        BadInputException.require(
                vary == null || vary.contains("="), "--vary: give a setting and its values, as in max_num_seqs=1,2,4");
        options.set("vary", vary, "")
                .set("tokenizer", tokenizer, "model")
                .set("metrics", metrics, "kind")
                .set("data_column_mapper", columnMapper, "kind")
                .set("data_loader", loader, "kind")
                .set("data_finalizer", finalizer, "kind");
        preprocessors.forEach(
                text -> options.add("data_preprocessors", RunOptions.parse("--data-preprocessor", text, "kind")));
        return new RunConsole(command.commandLine(), job, _ -> {}).execute(RunSpec.of(options));
    }
}
