package dev.kneecap.load.client.config;

/** A value that must reach no report, log or error. */
public record Secret(String reveal) {
    static final String MASK = "***";

    @Override
    public String toString() {
        return MASK;
    }
}
