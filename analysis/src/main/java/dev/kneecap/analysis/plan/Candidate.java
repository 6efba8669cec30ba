package dev.kneecap.analysis.plan;

/** One way to run a replica. */
public record Candidate(String gpu, int tp, int maxNumSeqs, int maxNumBatchedTokens) {}
