package dev.kneecap.engine.spec;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.Keyed;
import dev.kneecap.analysis.fit.Figure;
import dev.kneecap.engine.options.Fields;
import dev.kneecap.engine.options.Range;
import dev.kneecap.formats.out.JsonValues;
import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.calibrate.Calibration;
import dev.kneecap.sim.calibrate.Calibrator;
import dev.kneecap.sim.calibrate.Hypothesis;
import dev.kneecap.sim.calibrate.Limit;
import dev.kneecap.sim.calibrate.Support;
import dev.kneecap.sim.catalogue.ModelConfig;
import dev.kneecap.sim.cost.Term;
import dev.kneecap.sim.cost.Terms;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.function.ToDoubleFunction;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * What {@code calibrate} writes and {@code calibration=} reads. The step's terms are stored as times, not as factors,
 * so that the file keeps its meaning when the catalogue's own figures change.
 *
 * @param settings the keys of {@code --backend} that describe the server, other than its model
 */
public record CalibrationFile(ModelConfig model, ObjectNode settings, ServerSpec server, Calibration calibration) {
    public static final int VERSION = 1;

    private static final String VERSION_KEY = "kneecap_calibration";
    private static final long MAX_BYTES = 16 << 20;
    private static final int MAX_RIVALS = 100;
    private static final Range TERM = new Range("a number above 0", x -> x > 0 && x <= 1e12);

    /** {@code settings} include the limits that the fit found. */
    public static CalibrationFile of(
            ModelConfig model, ObjectNode settings, boolean standIn, Calibrator.Result fit, List<Figure> missed) {
        ServerSpec server = server(model, settings);
        return new CalibrationFile(
                model,
                settings,
                server.with(fit.hypothesis().terms()),
                new Calibration(server.placement(), server.engine(), standIn, fit.support(), missed, fit.rivals()));
    }

    private static ServerSpec server(ModelConfig model, ObjectNode settings) {
        return new Fields("server", settings).read(fields -> ServerOptions.read(fields, model.model()));
    }

    public DescribedServer described() {
        return new DescribedServer(model, server, calibration);
    }

    /** A term's key in the file, which ends in its unit. */
    public static String key(Term term) {
        return switch (term) {
            case STEP -> "step_ms";
            case TOKEN -> "token_us";
            case CONTEXT -> "context_token_ns";
            case SEQUENCE -> "sequence_us";
            case KV_POOL -> "kv_pool_factor";
            default -> term.key();
        };
    }

    /** What a term of 1 comes to for this server, in the unit of its key. */
    public static double unit(Term term, ServerSpec server) {
        double perSecond = term == Term.STEP ? 1e3 : term == Term.CONTEXT ? 1e9 : 1e6;
        return term.isPartOfAStep()
                ? perSecond * server.with(Terms.NONE).roofline().secondsOf(term)
                : 1;
    }

    public ObjectNode toJson() {
        ObjectNode json = JsonValues.object().put(VERSION_KEY, VERSION);
        json.putObject("model").put("name", model.name()).set("config", model.json());
        json.set("server", settings).put("stand_in", calibration.standIn()).set("terms", json(server.terms()));
        Support support = calibration.support();
        json.putObject("support")
                .put("least_batch", support.leastBatch())
                .put("most_batch", support.mostBatch())
                .put("prompt_tokens", support.promptTokens())
                .put("output_tokens", support.outputTokens());
        calibration.missed().stream().map(Figure::key).forEach(json.putArray("missed")::add);
        return json.set("rivals", JsonValues.array(calibration.rivals(), rival -> {
            ObjectNode node = json(rival.terms());
            rival.limits().forEach((limit, value) -> node.put(limit.key(), value));
            return node;
        }));
    }

    private ObjectNode json(Terms terms) {
        ObjectNode node = JsonValues.object();
        terms.values().forEach((term, value) -> node.put(key(term), value * unit(term, server)));
        return node;
    }

    static CalibrationFile read(Path file) {
        try {
            BadInputException.require(Files.isRegularFile(file), "no such file");
            BadInputException.require(Files.size(file) <= MAX_BYTES, "over 16 MB, which no calibration is");
            return of(JsonMapper.shared().readTree(file));
        } catch (BadInputException e) {
            throw e.at(file.toString());
        } catch (JacksonException e) {
            throw new BadInputException(file + ": not a calibration: " + e.getOriginalMessage(), e);
        } catch (IOException e) {
            throw new BadInputException(file + ": cannot be read: " + e.getMessage(), e);
        }
    }

    private static CalibrationFile of(JsonNode json) {
        JsonNode version = json.path(VERSION_KEY);
        BadInputException.require(
                version.isNumber(), "not a calibration: it has no " + VERSION_KEY + "; 'kneecap calibrate' makes one");
        BadInputException.require(
                version.doubleValue() == VERSION,
                "the calibration is of version " + version + ", and this Kneecap reads version " + VERSION
                        + "; use a newer Kneecap");
        if (!(json.path("server") instanceof ObjectNode settings)
                || !json.at("/model/name").isString()) {
            throw new BadInputException("the calibration lacks its server or its model");
        }
        var model = new ModelConfig(json.at("/model/name").asString(), json.at("/model/config"));
        ServerSpec server = server(model, settings);
        var top = new Fields("the calibration", json);
        List<JsonNode> rivals = top.items("rivals");
        top.require(rivals.size() <= MAX_RIVALS, "it may have at most " + MAX_RIVALS + " rivals");
        return new CalibrationFile(
                model,
                settings,
                server.with(new Fields("terms", json.path("terms")).read(fields -> terms(fields, server))),
                new Calibration(
                        server.placement(),
                        server.engine(),
                        top.flag("stand_in", false),
                        support(new Fields("support", json.path("support"))),
                        top.items("missed").stream()
                                .map(key -> Keyed.parse(Figure.class, key.asString(""), "figure"))
                                .toList(),
                        rivals.stream()
                                .map(rival -> new Fields("rivals", rival).read(fields -> rival(fields, server)))
                                .toList()));
    }

    private static Terms terms(Fields fields, ServerSpec server) {
        var values = new EnumMap<Term, Double>(Term.class);
        for (Term term : Term.values()) {
            fields.require(fields.has(key(term)) || !term.isPartOfAStep(), key(term) + " is required");
            fields.number(key(term), term.isFactor() ? TERM : Range.NOT_NEGATIVE)
                    .ifPresent(value -> values.put(term, value / unit(term, server)));
        }
        return new Terms(values);
    }

    private static Hypothesis rival(Fields fields, ServerSpec server) {
        var limits = new EnumMap<Limit, Integer>(Limit.class);
        for (Limit limit : Limit.values()) {
            fields.count(limit.key(), limit == Limit.MAX_NUM_SEQS ? Range.STREAMS : Range.TOKENS)
                    .ifPresent(value -> limits.put(limit, value));
        }
        return new Hypothesis(terms(fields, server), limits);
    }

    private static Support support(Fields fields) {
        ToDoubleFunction<String> bound = name -> fields.required(name, key -> fields.number(key, Range.NOT_NEGATIVE));
        return new Support(
                bound.applyAsDouble("least_batch"),
                bound.applyAsDouble("most_batch"),
                bound.applyAsDouble("prompt_tokens"),
                bound.applyAsDouble("output_tokens"));
    }
}
