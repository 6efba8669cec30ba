package dev.kneecap.engine.spec;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.Keyed;
import dev.kneecap.analysis.fit.Figure;
import dev.kneecap.engine.options.Fields;
import dev.kneecap.engine.options.Range;
import dev.kneecap.formats.out.JsonValues;
import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.calibrate.Calibration;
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
public record CalibrationFile(
        ModelConfig model, ObjectNode settings, ServerSpec server, Support support, List<Figure> missed) {
    public static final int VERSION = 1;

    private static final String VERSION_KEY = "kneecap_calibration";
    private static final long MAX_BYTES = 16 << 20;
    private static final Range TERM = new Range("a number above 0", x -> x > 0 && x <= 1e12);

    public Calibration calibration() {
        return new Calibration(server.placement(), server.engine(), support, missed);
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
        json.set("server", settings);
        ObjectNode terms = json.putObject("terms");
        server.terms().values().forEach((term, value) -> terms.put(key(term), value * unit(term, server)));
        json.putObject("support")
                .put("least_batch", support.leastBatch())
                .put("most_batch", support.mostBatch())
                .put("prompt_tokens", support.promptTokens())
                .put("output_tokens", support.outputTokens());
        missed.stream().map(Figure::key).forEach(json.putArray("missed")::add);
        return json;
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
        ServerSpec server = new Fields("server", settings).read(fields -> ServerOptions.read(fields, model.model()));
        var values = new EnumMap<Term, Double>(Term.class);
        var terms = new Fields("terms", json.path("terms"));
        for (Term term : Term.values()) {
            terms.require(terms.has(key(term)) || !term.isPartOfAStep(), key(term) + " is required");
            terms.number(key(term), term.isFactor() ? TERM : Range.NOT_NEGATIVE)
                    .ifPresent(value -> values.put(term, value / unit(term, server)));
        }
        terms.done();
        var support = new Fields("support", json.path("support"));
        ToDoubleFunction<String> bound = name -> support.required(name, key -> support.number(key, Range.NOT_NEGATIVE));
        return new CalibrationFile(
                model,
                settings,
                server.with(new Terms(values)),
                new Support(
                        bound.applyAsDouble("least_batch"),
                        bound.applyAsDouble("most_batch"),
                        bound.applyAsDouble("prompt_tokens"),
                        bound.applyAsDouble("output_tokens")),
                json.path("missed")
                        .valueStream()
                        .map(key -> Keyed.parse(Figure.class, key.asString(""), "figure"))
                        .toList());
    }
}
