package dev.kneecap.formats.run;

import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.result.Setup;
import dev.kneecap.analysis.result.TimingNoise;
import dev.kneecap.formats.out.ShellText;
import dev.kneecap.formats.tools.DataText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What a run's options say of its server and workload, and the command line that gives those options. */
final class RunSetup {
    /** The backend's keys that say nothing of the server. */
    private static final Pattern OF_THE_CLIENT =
            Pattern.compile("kind|timeout.*|verify|validate_backend|api_routes|extras");

    private static final List<String> OPTIONS = List.of(
            "backend",
            "data",
            "profile",
            "vary",
            "constraints",
            "slos",
            "latency",
            "repeat",
            "seed",
            "tokenizer",
            "metrics",
            "data_column_mapper",
            "data_loader");
    private static final Map<String, String> SINGULAR = Map.of("constraints", "constraint", "slos", "slo");
    /** Text that the option grammar reads back as the same text. */
    private static final Pattern WORD = Pattern.compile("(?!(?:true|false|null|True|False|-?[\\d.]+)$)[\\w.:/@+-]+");

    private RunSetup() {}

    static Setup of(ObjectNode config, @Nullable String model, @Nullable TimingNoise timings, PointPlan first) {
        Map<String, String> server = new HashMap<>(Map.of("tool", "Kneecap"));
        for (JsonNode settings : List.of(config.at("/spec/backend"), config.at("/metadata/labels"))) {
            settings.properties().stream()
                    .filter(each -> each.getValue().isValueNode()
                            && !each.getValue().isNull()
                            && !OF_THE_CLIENT.matcher(each.getKey()).matches())
                    .forEach(each -> server.put(each.getKey(), each.getValue().asString()));
        }
        if (model != null) {
            server.put("model", model);
        }
        Map<String, String> workload = new HashMap<>(Map.of(Setup.DATA, DataText.of(config.at("/spec/data"))));
        workload.values().removeIf(String::isEmpty);
        if (first.setting() != null) {
            workload.put(first.load().axis().name(), Setup.loadText(first.load().value()));
        }
        return new Setup(server, workload, timings);
    }

    /** For a POSIX shell. Where the run is written, and any secret, is left out. */
    static String command(ObjectNode config) {
        JsonNode spec = config.path("spec");
        List<String> words = new ArrayList<>(List.of("kneecap run"));
        for (String key : OPTIONS) {
            JsonNode value = spec.path(key);
            (value.isArray() ? value.valueStream() : Stream.of(value))
                    .filter(each -> each.isContainer() ? !each.isEmpty() : !each.isMissingNode() && !each.isNull())
                    .forEach(each -> words.add(option(SINGULAR.getOrDefault(key, key), text(each))));
        }
        spec.path("limits").properties().forEach(limit -> words.add(option(limit.getKey(), text(limit.getValue()))));
        return String.join(" ", words);
    }

    private static String option(String key, String value) {
        return "--" + key.replace('_', '-') + " " + ShellText.quoted(value);
    }

    private static String text(JsonNode value) {
        if (!value.isObject()) {
            return value.isValueNode() ? value.asString() : value.toString();
        }
        if (!value.valueStream().allMatch(RunSetup::isSimple)
                || !value.propertyNames().stream().allMatch(name -> name.matches("\\w+"))) {
            return value.toString();
        }
        return value.properties().stream()
                .map(each -> each.getKey() + "="
                        + (each.getValue().isArray()
                                ? each.getValue()
                                        .valueStream()
                                        .map(JsonNode::asString)
                                        .collect(Collectors.joining(","))
                                : each.getValue().asString()))
                .collect(Collectors.joining(","));
    }

    private static boolean isSimple(JsonNode value) {
        if (value.isArray()) {
            return value.size() > 1 && value.valueStream().allMatch(each -> each.isNumber() && isSimple(each));
        }
        return value.isBoolean()
                || (value.isNumber() && !value.asString().contains("E"))
                || (value.isString() && WORD.matcher(value.asString()).matches());
    }
}
