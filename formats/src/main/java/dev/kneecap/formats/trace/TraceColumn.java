package dev.kneecap.formats.trace;

import dev.kneecap.analysis.Keyed;
import java.util.List;

/** The columns of a trace, and the names that they usually have. */
enum TraceColumn implements Keyed {
    TIMESTAMP_COLUMN("timestamp", "timestamp_s", "timestamp_ms", "timestamp_us", "timestamp_ns"),
    PROMPT_TOKENS_COLUMN("input_length", "contexttokens", "context_tokens"),
    OUTPUT_TOKENS_COLUMN("output_length", "generatedtokens", "generated_tokens"),
    HASH_IDS_COLUMN("hash_ids");

    private final String usualNames;

    TraceColumn(String... usualNames) {
        this.usualNames = String.join(" ", usualNames);
    }

    List<String> usualKeys() {
        return List.of(usualNames.split(" "));
    }
}
