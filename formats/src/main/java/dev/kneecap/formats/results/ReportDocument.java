package dev.kneecap.formats.results;

import dev.kneecap.formats.out.JsonValues;
import java.nio.file.Path;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.node.ObjectNode;

/** A report as it was saved, for what it says beyond its curves. */
public final class ReportDocument {
    private ReportDocument() {}

    /** Without its requests, however many it has. Empty if the file does not start with a whole JSON or YAML object. */
    public static Optional<ObjectNode> read(Path file) {
        ObjectNode document = JsonValues.object();
        try (var documents = new Documents(file, ResultFile.isYaml(file))) {
            return documents.withOwnBenchmarks().next(document) ? Optional.of(document) : Optional.empty();
        } catch (JacksonException _) {
            return Optional.empty();
        }
    }
}
