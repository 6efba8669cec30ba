package dev.kneecap.engine.spec;

import dev.kneecap.engine.options.Fields;
import dev.kneecap.engine.options.Range;
import dev.kneecap.formats.out.JsonValues;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings that come from environment variables. Options win over them. */
public enum Environment {
    KNEECAP_RESULTS_DIR(".", "where results with a relative name go", "GUIDELLM__DEFAULT_RESULTS_DIR"),
    KNEECAP_POINT_SECONDS("60", "the length of a live point that has no constraint", null),
    KNEECAP_MAX_TOTAL_SECONDS("14400", "the most time that a live run may take", null),
    KNEECAP_MAX_TOTAL_TOKENS("100000000", "the most tokens that a live run may use", null),
    KNEECAP_MAX_CONCURRENCY(
            "10240", "the most requests in flight, where a profile sets no limit", "GUIDELLM__MAX_CONCURRENCY"),
    KNEECAP_JAVA_OPTS("", "JVM options that the launcher adds", null),
    OPENAI_API_KEY("", "the server's API key", null),
    HF_ENDPOINT("https://huggingface.co", "where a tokenizer is downloaded from", null),
    HF_TOKEN("", "the token for that download", null),
    HF_HUB_OFFLINE("0", "1 to use only tokenizers that are cached", null),
    HF_HOME("~/.cache/huggingface", "Hugging Face's folder", null),
    HF_HUB_CACHE("$HF_HOME/hub", "its cache", null);

    private final String fallback;
    private final String meaning;
    private final @Nullable String guideLlmName;

    Environment(String fallback, String meaning, @Nullable String guideLlmName) {
        this.fallback = fallback;
        this.meaning = meaning;
        this.guideLlmName = guideLlmName;
    }

    String value() {
        return Stream.of(name(), guideLlmName == null ? name() : guideLlmName)
                .map(System::getenv)
                .filter(value -> value != null && !value.isBlank())
                .findFirst()
                .orElse(fallback);
    }

    double number(Range range) {
        var fields = new Fields("the environment", JsonValues.object().put(name(), value()));
        return fields.required(name(), key -> fields.number(key, range));
    }

    /** The value in force, unless it may be secret. */
    public String shown() {
        boolean secret = this == OPENAI_API_KEY || this == HF_TOKEN || this == KNEECAP_JAVA_OPTS;
        return secret && !value().isEmpty() ? "(set)" : value().replaceFirst("//[^/]*@", "//");
    }

    public String meaning() {
        return meaning + (guideLlmName == null ? "" : "; also read from " + guideLlmName);
    }
}
