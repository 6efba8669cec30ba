package dev.kneecap.formats.dataset;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row of a prompt file.
 *
 * @param turns what the user says, in order; at least one
 */
public record Prompt(@Nullable String system, List<Turn> turns) {
    public Prompt {
        turns = List.copyOf(turns);
    }

    /**
     * One message from the user.
     *
     * @param outputTokens the reply length to ask for, at least 1
     * @param promptTokens the prompt's length as the file states it
     * @param reference the reply that the file records, whose length in tokens is the length to ask for
     */
    public record Turn(
            String text,
            @Nullable Integer outputTokens,
            @Nullable Integer promptTokens,
            @Nullable String reference) {
        static Turn of(String text) {
            return new Turn(text, null, null, null);
        }
    }
}
