package dev.kneecap.analysis.metrics;

import dev.kneecap.analysis.curve.Slo;
import java.util.List;

/**
 * The promises that each request is held to.
 *
 * @param minAttainment the share of requests that must keep them all at once; 0 where only each SLO's own statistic counts
 */
public record Objectives(List<Slo> slos, double minAttainment) {
    public static final Objectives NONE = new Objectives(List.of(), 0);
}
