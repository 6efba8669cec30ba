package dev.kneecap.formats.dataset;

import dev.kneecap.formats.table.Header;
import dev.kneecap.formats.table.Row;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** ShareGPT's rows: a list of messages, each with {@code from} and {@code value}. */
final class ShareGpt {
    static final String COLUMN = "conversations";

    private static final Set<String> USER = Set.of("human", "user");
    private static final Set<String> ASSISTANT = Set.of("gpt", "assistant");

    private ShareGpt() {}

    static boolean suits(Row row) {
        return row.json(COLUMN).isArray();
    }

    /** The opening exchange, or null: the published files hold many fragments that start elsewhere. */
    static @Nullable Prompt read(Row row) {
        JsonNode messages = row.json(COLUMN);
        String question = said(messages.path(0), USER);
        String reply = said(messages.path(1), ASSISTANT);
        return question.isBlank() || reply.isBlank()
                ? null
                : new Prompt(null, List.of(new Prompt.Turn(question, null, null, reply)));
    }

    private static String said(JsonNode message, Set<String> speakers) {
        String speaker = message.path("from").stringValueOpt().orElse("");
        return speakers.contains(Header.key(speaker))
                ? message.path("value").stringValueOpt().orElse("")
                : "";
    }
}
