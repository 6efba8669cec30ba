package dev.kneecap.engine.spec;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.metrics.Objectives;
import dev.kneecap.analysis.point.Curves;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Timing;
import dev.kneecap.analysis.result.Repeats;
import dev.kneecap.analysis.search.Budget;
import dev.kneecap.analysis.search.PointTemplate;
import dev.kneecap.analysis.search.Search;
import dev.kneecap.analysis.search.auto.AutoSearch;
import dev.kneecap.analysis.search.ramp.AutoTune;
import dev.kneecap.analysis.stop.Limits;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.analysis.workload.SyntheticWorkload;
import dev.kneecap.engine.options.Fields;
import dev.kneecap.engine.options.Range;
import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.engine.options.Secrets;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Everything about a run, checked.
 *
 * @param config the options that it was read from, without secrets, as a report saves them
 * @param variants the backend with each value of a setting that is being varied
 * @param tokenizer a name or path; null for the bundled one
 * @param repeats how often each point is measured
 */
public record RunSpec(
        ObjectNode config,
        Backend backend,
        Map<PointPlan.Setting, Backend> variants,
        Data data,
        @Nullable String tokenizer,
        Search search,
        int repeats,
        PointTemplate template,
        Seed seed,
        Budget budget,
        Latency latency,
        List<Slo> slos,
        Path outputFolder,
        List<OutputSpec> outputs) {

    private static final Range TOKEN_BUDGET = Range.whole(1, 1L << 53);
    private static final double LIVE_SETTLING_POINT_SECONDS = 600;
    private static final int MAX_REPEATS = 100;
    private static final double AUTO_TUNE_SECONDS = 3600;

    private static final double LIVE_COUNTED_POINT_SECONDS = 3600;

    /** Throws {@link BadInputException} for any option that cannot be honoured. */
    public static RunSpec of(RunOptions options) {
        ObjectNode config = options.tree();
        var top = new Fields("--config", config);
        top.ignore("metadata");
        var spec = new Fields("--config: spec", top.raw("spec"));
        top.done();

        Seed seed = new Fields("--seed", spec.raw("seed")).read(Seed::read);
        BiFunction<String, JsonNode, Backend> backends =
                (option, node) -> new Fields(option, node).read(fields -> backend(fields, options, seed));
        Backend backend = backends.apply("--backend", spec.raw("backend"));
        Map<PointPlan.Setting, Backend> variants = variants(spec, backend, backends);
        if (!options.has("data") && backend instanceof SimBackend simulated && simulated.calibration() != null) {
            config.withObjectProperty("spec")
                    .putArray("data")
                    .add(DataOptions.like(simulated.calibration().support()));
        }
        Data data = DataOptions.read(spec);
        requireDataFits(data, backend);

        var profileFields = new Fields("--profile", spec.raw("profile"));
        var metrics = new Fields("--metrics", spec.raw("metrics"));
        Objectives objectives = ObjectiveOptions.read(spec, metrics, profileFields);
        List<Slo> slos = objectives.slos();
        Latency latency = spec.text("latency")
                .map(text -> BadInputException.at("--latency", () -> Latency.parse(text)))
                .orElse(Latency.DEFAULT);
        var profile = new ProfileOptions(profileFields, backend, data, slos, latency, seed);
        Timing timing = profile.timing();
        Search search = profileFields.read(_ -> profile.search(List.copyOf(variants.keySet())));
        var template = new PointTemplate(
                ConstraintOptions.read(spec.items("constraints")),
                timing,
                seed.value(),
                metrics.read(RunSpec::sampleSize),
                objectives);
        BadInputException.require(
                !(search instanceof AutoTune)
                        || template.constraints().getFirst().stream()
                                .noneMatch(each -> each.rule().limitsSize()),
                "auto-tune sizes its own points, so it takes no limit on their requests or seconds; see --max-total-seconds");

        var run = new RunSpec(
                Secrets.hidden(config),
                backend,
                variants,
                data,
                new Fields("--tokenizer", spec.raw("tokenizer"))
                        .read(RunSpec::tokenizer)
                        .orElse(null),
                search,
                spec.count("repeat", Range.whole(1, MAX_REPEATS)).orElse(1),
                template,
                seed,
                budget(spec, backend, search),
                latency,
                slos,
                Path.of(spec.text("output_dir").orElse(Environment.KNEECAP_RESULTS_DIR.value()))
                        .normalize(),
                spec.items("outputs").stream()
                        .map(output -> new Fields("--output", output).read(OutputSpec::read))
                        .toList());
        spec.done();
        run.worstCase().stream().filter(PointPlan::isSized).forEach(PointPlan::validate);
        return run;
    }

    public boolean isLive() {
        return backend instanceof HttpBackend;
    }

    /** Whether made-up prompts are fitted to the server's own count, for which one point may have to start again. */
    public boolean correctsLengths() {
        return isLive() && tokenizer == null && !seed.pinned() && data instanceof Data.Lengths;
    }

    /** The plan with the default limits of a live point. A simulated target has its own. */
    public PointPlan limited(PointPlan plan) {
        if (!isLive()
                || plan.load() instanceof Load.Replay
                || Double.isFinite(Limits.of(plan.constraints()).seconds())) {
            return plan;
        }
        return plan.with(
                plan.isSized()
                        ? new Rule.Deadline(
                                search instanceof AutoSearch ? LIVE_SETTLING_POINT_SECONDS : LIVE_COUNTED_POINT_SECONDS)
                        : new Rule.MaxDuration(Environment.KNEECAP_POINT_SECONDS.number(Range.POSITIVE)));
    }

    /** What these measurements say about the run's latency and SLOs. */
    public List<Findings> findings(List<Measurement> measurements) {
        return Curves.of(measurements).stream()
                .map(curve -> repeats == 1 ? curve : Repeats.averaged(curve))
                .map(curve -> Findings.of(curve, latency, slos))
                .toList();
    }

    /** The most points that the run can measure, each as large as it can be. */
    public List<PointPlan> worstCase() {
        return Collections.nCopies(repeats, search.worstCase(template)).stream()
                .flatMap(List::stream)
                .map(this::limited)
                .toList();
    }

    private static Backend backend(Fields fields, RunOptions options, Seed seed) {
        String kind = fields.text("kind").orElse("openai_http");
        return switch (kind) {
            case "openai_http", "openai_http_error_detail" ->
                HttpBackend.read(fields, options.isTargetGiven(), Environment.OPENAI_API_KEY.value(), !seed.pinned());
            case "sim" -> SimBackend.read(fields);
            case "queue" -> QueueBackend.read(fields);
            default -> throw fields.fault("kind '" + kind + "' is not supported; use openai_http, sim or queue");
        };
    }

    private static Map<PointPlan.Setting, Backend> variants(
            Fields spec, Backend backend, BiFunction<String, JsonNode, Backend> backends) {
        var vary = new Fields("--vary", spec.raw("vary"));
        var variants = new LinkedHashMap<PointPlan.Setting, Backend>();
        for (String name : vary.keys()) {
            vary.require(variants.isEmpty(), "one setting can be varied at a time");
            vary.require(!(backend instanceof HttpBackend), "only a simulated server's settings can be varied");
            for (double value : vary.numbers(name, Range.NOT_NEGATIVE)) {
                ObjectNode changed =
                        ((ObjectNode) spec.raw("backend")).deepCopy().put(name, value);
                variants.put(new PointPlan.Setting(name, value), backends.apply("--vary", changed));
            }
        }
        return variants;
    }

    private static void requireDataFits(Data data, Backend backend) {
        BadInputException.require(
                !(backend instanceof HttpBackend && data instanceof Data.None),
                "--data is required, for example --data kind=synthetic_text,prompt_tokens=512,output_tokens=256");
        BadInputException.require(
                !(backend instanceof SimBackend
                        && data instanceof Data.Lengths(SyntheticWorkload synthetic)
                        && synthetic.later().outputTokens().max() == Request.UNLIMITED),
                "--data: a simulated server needs output_tokens, since it has no model to end a reply");
    }

    private static Budget budget(Fields spec, Backend backend, Search search) {
        Budget defaults = backend instanceof HttpBackend
                ? new Budget(Environment.KNEECAP_MAX_TOTAL_SECONDS.number(Range.POSITIVE), (long)
                        Environment.KNEECAP_MAX_TOTAL_TOKENS.number(TOKEN_BUDGET))
                : Budget.UNLIMITED;
        var limits = new Fields("the run's limits", spec.raw("limits"));
        return limits.read(_ -> new Budget(
                limits.number("max_total_seconds", Range.POSITIVE)
                        .orElse(search instanceof AutoTune ? AUTO_TUNE_SECONDS : defaults.seconds()),
                limits.number("max_total_tokens", TOKEN_BUDGET)
                        .map(Double::longValue)
                        .orElse(defaults.tokens()),
                backend instanceof HttpBackend http && http.client().maxTokens() > 0
                        ? http.client().maxTokens()
                        : Budget.ASSUMED_REPLY_TOKENS));
    }

    private static int sampleSize(Fields metrics) {
        metrics.only("kind", "generative");
        metrics.only("prefer_response_metrics", "true");
        return metrics.text("sample_size").equals(Optional.of("all"))
                ? Integer.MAX_VALUE
                : metrics.count("sample_size", Range.whole(0, Integer.MAX_VALUE))
                        .orElse(PointPlan.DEFAULT_SAMPLE_SIZE);
    }

    private static Optional<String> tokenizer(Fields fields) {
        fields.require(
                List.of("huggingface_auto", "hf_auto")
                        .contains(fields.text("kind").orElse("hf_auto")),
                "kind must be huggingface_auto");
        // These tell Python how to load a tokenizer; here it is always the tokenizer.json, and no code is run.
        Fields loading = fields.object("load_kwargs");
        loading.ignore("trust_remote_code", "use_fast");
        loading.done();
        return fields.text("model");
    }
}
