package dev.kneecap.analysis.search.knee;

import dev.kneecap.analysis.search.Conclusion;

/** The analysis of the first pass, the plan that followed from it, and the analysis of all points together. */
public record KneeConclusion(KneeAnalysis initial, AdaptivePlan adaptivePlan, KneeAnalysis combined)
        implements Conclusion {}
