package dev.kneecap.formats.dataset;

import dev.kneecap.analysis.Keyed;
import java.util.List;

/** GuideLLM's column roles, each with the names that it is recognised by. */
enum ColumnRole implements Keyed {
    TEXT_COLUMN("prompt instruction question input context content conversation turn text"),
    PREFIX_COLUMN("system_prompt system prefix"),
    PROMPT_TOKENS_COUNT_COLUMN("prompt_tokens_count input_tokens_count"),
    OUTPUT_TOKENS_COUNT_COLUMN("output_tokens_count completion_tokens_count"),
    IMAGE_COLUMN("image picture photo img"),
    VIDEO_COLUMN("video clip movie footage mp4 mov avi"),
    AUDIO_COLUMN("audio sound voice speech wav mp3"),
    TOOLS_COLUMN("tools functions tool_definitions"),
    TOOL_RESPONSE_COLUMN("tool_response tool_result tool_output"),
    RELATIVE_TIMESTAMP_COLUMN("relative_timestamp"),
    REQUEUE_DELAY_COLUMN("requeue_delay"),
    CONVERSATION_TURNS_COLUMN("conversation_turns");

    private final String usualNames;

    ColumnRole(String usualNames) {
        this.usualNames = usualNames;
    }

    List<String> usualNames() {
        return List.of(usualNames.split(" "));
    }

    boolean isCount() {
        return this == PROMPT_TOKENS_COUNT_COLUMN || this == OUTPUT_TOKENS_COUNT_COLUMN;
    }

    boolean isSupported() {
        return this == TEXT_COLUMN || this == PREFIX_COLUMN || isCount();
    }
}
