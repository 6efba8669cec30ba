package dev.kneecap.analysis.curve;

import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A finding, or the reason why the data cannot give it. Exactly one of the two is null. */
public record Answer<T>(@Nullable T value, @Nullable String reason) {
    public static <T> Answer<T> of(T value) {
        return new Answer<>(value, null);
    }

    public static <T> Answer<T> of(Optional<T> value, String reasonIfEmpty) {
        return value.isPresent() ? of(value.get()) : none(reasonIfEmpty);
    }

    public static <T> Answer<T> none(String reason) {
        return new Answer<>(null, reason);
    }

    /** The reason, for an answer that has no value. */
    public String whyNot() {
        return Objects.requireNonNull(reason);
    }
}
