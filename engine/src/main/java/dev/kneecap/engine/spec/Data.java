package dev.kneecap.engine.spec;

import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.formats.dataset.PromptFile;
import java.nio.file.Path;

/** Where a run's requests come from. */
public sealed interface Data {
    /** Lengths alone, for which text is made up: synthetic data, or a trace. */
    record Lengths(Workload workload) implements Data {}

    /** A file of real prompts, of which the first {@code maxRows} are used. */
    record Prompts(Path file, PromptFile.Options options, long maxRows) implements Data {}

    /** A queue's jobs have no content. */
    record None() implements Data {}
}
