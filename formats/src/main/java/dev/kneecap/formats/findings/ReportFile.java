package dev.kneecap.formats.findings;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Curve;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLFactory;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** A JSON or YAML report that Kneecap wrote, as a source of curves. */
public final class ReportFile {
    private static final Pattern YAML_NAME = Pattern.compile("(?i)\\.ya?ml$");

    /** The library's own limit is 3 MB, which a report with its requests exceeds. */
    private static final int MAX_YAML_CHARS = 1_000_000_000;

    private ReportFile() {}

    /** The report's curves, or nothing if the file is of another kind, such as a table. */
    public static Optional<List<Curve>> read(Path file) {
        // A pipe can be read only once, so it is left to the table reader.
        if (!Files.isRegularFile(file)) {
            return Optional.empty();
        }
        boolean yaml = YAML_NAME.matcher(file.toString()).find();
        ObjectNode report = JsonNodeFactory.instance.objectNode();
        try (JsonParser parser = (yaml ? yamlMapper() : JsonMapper.shared()).createParser(file)) {
            copyCurvesAndMetadata(parser, report);
        } catch (JacksonException e) {
            if (yaml || isOurs(report)) {
                String line = e.getLocation() == null
                        ? ""
                        : ", line " + e.getLocation().getLineNr();
                throw new BadInputException(file + line + ": cannot read the report: " + e.getOriginalMessage(), e);
            }
        }
        try {
            return yaml || isOurs(report) ? Optional.of(SavedCurves.ofReport(report)) : Optional.empty();
        } catch (BadInputException e) {
            throw e.at(file.toString());
        }
    }

    /** Skips the rest unread into memory, since a run's records can be far larger than its curves. */
    private static void copyCurvesAndMetadata(JsonParser parser, ObjectNode report) {
        if (parser.nextToken() != JsonToken.START_OBJECT) {
            return;
        }
        for (String key = parser.nextName(); key != null; key = parser.nextName()) {
            parser.nextToken();
            if (key.equals("metadata") || key.equals("curves")) {
                report.set(key, parser.readValueAsTree());
            } else {
                parser.skipChildren();
            }
        }
    }

    private static boolean isOurs(JsonNode report) {
        return report.path("metadata").has("kneecap_format");
    }

    private static YAMLMapper yamlMapper() {
        LoadSettings settings =
                LoadSettings.builder().setCodePointLimit(MAX_YAML_CHARS).build();
        return new YAMLMapper(YAMLFactory.builder().loadSettings(settings).build());
    }
}
