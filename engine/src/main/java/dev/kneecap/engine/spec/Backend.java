package dev.kneecap.engine.spec;

/** What a run measures. */
public sealed interface Backend permits QueueBackend, SimBackend, HttpBackend {
    /** In a few words, for the head of a summary. */
    String description();
}
