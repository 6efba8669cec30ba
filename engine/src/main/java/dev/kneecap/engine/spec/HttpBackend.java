package dev.kneecap.engine.spec;

import dev.kneecap.engine.options.Fields;
import org.jspecify.annotations.Nullable;

/** A live server. */
public record HttpBackend(String description) implements Backend {
    @SuppressWarnings("DoNotCallSuggester")
    static HttpBackend read(Fields fields, boolean targetGiven, @Nullable String environmentKey) {
        throw fields.fault("kind 'openai_http' is not supported; use sim or queue");
    }
}
