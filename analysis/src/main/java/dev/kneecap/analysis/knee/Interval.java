package dev.kneecap.analysis.knee;

/** A range of loads that holds an answer. */
public record Interval(double low, double high) {}
