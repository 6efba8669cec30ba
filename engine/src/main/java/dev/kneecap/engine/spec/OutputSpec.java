package dev.kneecap.engine.spec;

import dev.kneecap.analysis.Keyed;
import dev.kneecap.engine.options.Fields;
import dev.kneecap.engine.options.RunOptions;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One file that a job writes.
 *
 * @param path null for a default name, which never replaces an earlier result
 * @param perPoint whether each point gets a file of its own, named after this one
 */
public record OutputSpec(Kind kind, @Nullable Path path, boolean perPoint) {
    public enum Kind implements Keyed {
        JSON(".json"),
        YAML(".yaml"),
        CSV(".csv"),
        PLOT(".png"),
        HTML(".html"),
        /** The report without its request records. */
        SUMMARY_JSON(".json"),
        /** The summary, and beside it the whole report as {@code NAME.full.json}. */
        DUAL_JSON(".json"),
        /** No file; the summary is printed in any case. */
        CONSOLE("");

        private final String extension;

        Kind(String extension) {
            this.extension = extension;
        }

        public String extension() {
            return extension;
        }

        /** The kind that a name such as {@code csv}, or a file's extension, stands for. */
        public static Optional<Kind> named(String name) {
            String key =
                    name.toLowerCase(Locale.ROOT).replaceAll("^png$", "plot").replaceAll("^yml$", "yaml");
            return Arrays.stream(values())
                    .filter(kind -> kind.key().equals(key))
                    .findFirst();
        }
    }

    /** Reads {@code kind=csv,path=FILE}, a kind alone, or a path whose extension gives the kind. */
    public static OutputSpec parse(String optionText) {
        return new Fields("--output", RunOptions.parse("--output", optionText, "path")).read(OutputSpec::read);
    }

    static OutputSpec read(Fields fields) {
        Optional<String> path = fields.text("path");
        String name = fields.text("kind")
                .or(() -> path.map(file -> file.substring(file.lastIndexOf('.') + 1)))
                .orElse("");
        Kind kind = Kind.named(name)
                .orElseThrow(() -> fields.fault("kind '" + name
                        + "' is not supported; use json, yaml, csv, plot, html, summary_json, dual_json or console"));
        fields.only("dpi", "100");
        boolean kindAlone = !fields.has("kind") && path.equals(Optional.of(name));
        return new OutputSpec(
                kind, kindAlone ? null : path.map(Path::of).orElse(null), fields.flag("per_point", false));
    }
}
