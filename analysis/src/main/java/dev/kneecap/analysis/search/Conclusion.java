package dev.kneecap.analysis.search;

/** What a search found out, beyond the points that it measured. */
public interface Conclusion {}
