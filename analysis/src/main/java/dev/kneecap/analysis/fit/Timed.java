package dev.kneecap.analysis.fit;

import dev.kneecap.analysis.workload.Request;

/** A request that a real server answered, and when its first and last tokens came, on the clock of its arrival. */
public record Timed(Request request, double firstTokenSeconds, double lastTokenSeconds) {}
