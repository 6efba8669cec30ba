package dev.kneecap.load.text;

import org.jspecify.annotations.Nullable;

/** The text of one request: a system message, if it has one, and the user's message. */
public record Prompt(@Nullable String system, String user) {}
