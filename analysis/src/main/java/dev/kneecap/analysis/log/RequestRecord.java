package dev.kneecap.analysis.log;

/** One request in full. Times are seconds from the point's start; {@code firstTokenSeconds} is NaN if none came. */
public record RequestRecord(
        int id, double dueSeconds, double sentSeconds, double firstTokenSeconds, double endSeconds, Reply reply) {}
