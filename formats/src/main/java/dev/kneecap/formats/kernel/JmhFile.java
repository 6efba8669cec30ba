package dev.kneecap.formats.kernel;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.analysis.kernel.KernelResults;
import dev.kneecap.analysis.kernel.KernelTiming;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The JSON that JMH writes for {@code kneecap kernels}. */
public final class JmhFile {
    // Secondary results, each for one call. JMH's results are numbers, so the code path is in a label.
    public static final String BYTES = "bytes";
    public static final String FLOPS = "flops";
    public static final String ALLOCATED = "allocated";
    public static final String CODE_PATH = "path:";
    public static final String GPU = "gpu:";

    /** On a GPU this is the row's time. JMH's own score is then the host's wait for many calls. */
    public static final String DEVICE_TIME = "device_time";

    /** The times of the build that this one took turns with. */
    static final String PARTNER_TIME = "partner_time";

    /** Some ten thousand rows. */
    private static final long MAX_BYTES = 32 << 20;

    private JmhFile() {}

    /** Whether the file is a list that starts with one of JMH's results, with its keys in any order. */
    public static boolean recognises(Path file) {
        if (!Files.isRegularFile(file)) {
            return false;
        }
        try (JsonParser parser = JsonMapper.shared().createParser(file)) {
            if (parser.nextToken() != JsonToken.START_ARRAY || parser.nextToken() != JsonToken.START_OBJECT) {
                return false;
            }
            for (String name = parser.nextName(); name != null; name = parser.nextName()) {
                if (name.equals("jmhVersion") || name.equals("primaryMetric")) {
                    return true;
                }
                parser.nextToken();
                parser.skipChildren();
            }
            return false;
        } catch (JacksonException _) {
            return false;
        }
    }

    public static KernelResults read(Path file) {
        return BadInputException.at(file.toString(), () -> {
            BadInputException.require(Files.exists(file), "no such file");
            BadInputException.require(recognises(file), "not the JMH JSON that 'kneecap kernels' writes");
            try {
                BadInputException.require(Files.size(file) <= MAX_BYTES, "over 32 MB, which no kernel result is");
                return parse(Files.readAllBytes(file));
            } catch (IOException e) {
                throw new BadInputException("cannot be read: " + e.getMessage(), e);
            }
        });
    }

    public static KernelResults parse(byte[] json) {
        JsonNode results;
        try {
            results = JsonMapper.shared().readTree(json);
        } catch (JacksonException e) {
            throw new BadInputException("broken JSON: " + e.getOriginalMessage(), e);
        }
        List<KernelTiming> rows = new ArrayList<>();
        for (JsonNode result : results) {
            rows.add(BadInputException.at("result " + (rows.size() + 1), () -> row(result)));
        }
        String gpu = labels(results.path(0).path("secondaryMetrics"), GPU);
        return new KernelResults(
                gpu.isEmpty() ? "Java " + results.path(0).path("jdkVersion").asString("?") : gpu, rows);
    }

    /** JMH's JSON with one more row, of a baseline that was timed on a GPU outside JMH. */
    public static byte[] withGpuRow(byte[] json, KernelTiming row) {
        JsonMapper mapper = JsonMapper.shared();
        ArrayNode results = (ArrayNode) mapper.readTree(json);
        ObjectNode result = results.addObject().put("benchmark", row.implementation());
        row.work().parameters().forEach(result.putObject("params").put("implementation", row.implementation())::put);
        ObjectNode time = result.putObject("primaryMetric")
                .put("score", row.timeMs())
                .put("scoreError", row.iterationErrorMs())
                .put("scoreUnit", "ms/op")
                .set("rawData", mapper.valueToTree(row.msByFork()));
        ObjectNode facts = result.putObject("secondaryMetrics").set(DEVICE_TIME, time);
        facts.putObject(CODE_PATH + row.codePath()).put("score", 1);
        facts.putObject(BYTES).put("score", row.bytes());
        facts.putObject(FLOPS).put("score", row.flops());
        return mapper.writerWithDefaultPrettyPrinter().writeValueAsBytes(results);
    }

    private static KernelTiming row(JsonNode result) {
        UnaryOperator<String> parameter = name -> {
            JsonNode value = result.path("params").path(name);
            BadInputException.require(
                    value.isString(), "it has no parameter '" + name + "', so it is not from 'kneecap kernels'");
            return value.asString();
        };
        KernelCase work = KernelCase.of(parameter);
        JsonNode facts = result.path("secondaryMetrics");
        BadInputException.require(!work.onGpu() || facts.has(DEVICE_TIME), "it is for a GPU, but has no device time");
        JsonNode time = work.onGpu() ? facts.path(DEVICE_TIME) : result.path("primaryMetric");
        return new KernelTiming(
                work,
                parameter.apply("implementation"),
                labels(facts, CODE_PATH),
                msByFork(time),
                facts.has(PARTNER_TIME) ? msByFork(facts.path(PARTNER_TIME)) : List.of(),
                time.path("scoreError").asDouble(Double.NaN),
                fact(facts, BYTES),
                fact(facts, FLOPS),
                work.onGpu() ? Double.NaN : allocated(facts));
    }

    private static List<List<Double>> msByFork(JsonNode time) {
        BadInputException.require(time.path("scoreUnit").asString("").equals("ms/op"), "its unit is not ms/op");
        List<List<Double>> forks = time.path("rawData")
                .valueStream()
                .map(fork ->
                        fork.valueStream().map(ms -> ms.asDouble(Double.NaN)).toList())
                .toList();
        BadInputException.require(
                !forks.isEmpty()
                        && forks.stream()
                                .allMatch(fork ->
                                        !fork.isEmpty() && fork.stream().allMatch(ms -> ms > 0 && Double.isFinite(ms))),
                "its rawData is not lists of positive times");
        return forks;
    }

    private static String labels(JsonNode facts, String prefix) {
        return facts.propertyNames().stream()
                .filter(label -> label.startsWith(prefix))
                .map(label -> label.substring(prefix.length()))
                .collect(Collectors.joining(" or "));
    }

    /** The worst fork's median iteration. The mean would count the few strings that a thread makes once for the JIT. */
    private static double allocated(JsonNode facts) {
        double mean = fact(facts, ALLOCATED);
        return facts.path(ALLOCATED)
                .path("rawData")
                .valueStream()
                .map(fork -> fork.valueStream()
                        .mapToDouble(bytes -> bytes.asDouble(mean))
                        .sorted()
                        .toArray())
                .mapToDouble(sorted -> sorted.length == 0 ? mean : sorted[sorted.length / 2])
                .max()
                .orElse(mean);
    }

    private static double fact(JsonNode facts, String label) {
        double score = facts.path(label).path("score").asDouble(Double.NaN);
        BadInputException.require(score >= 0 && Double.isFinite(score), "it has no count of " + label);
        return score;
    }
}
