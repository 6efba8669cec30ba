package dev.kneecap.analysis.search.knee;

import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.knee.SegmentedKnee;
import dev.kneecap.analysis.point.Measurement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** What throughput says, what the over-saturation detector says, and whether they agree. */
public record KneeAnalysis(SegmentedKnee throughput, SaturationBoundary saturation, Assessment assessment) {
    static KneeAnalysis of(List<Measurement> measurements) {
        List<Measurement> points = measurements.stream()
                .filter(point -> point.caveats().stream().noneMatch(Caveat::hidesTheServer))
                .sorted(Comparator.comparingDouble(point -> point.plan().load().value()))
                .toList();
        SegmentedKnee knee = SegmentedKnee.fit(
                points.stream()
                        .mapToDouble(point -> point.plan().load().value())
                        .toArray(),
                points.stream()
                        .mapToDouble(point -> point.metrics().throughput())
                        .toArray());
        var verdicts = new ArrayList<SaturationBoundary.Verdict>();
        for (Measurement point : points) {
            if (point.ending().saturation() != null) {
                verdicts.add(new SaturationBoundary.Verdict(
                        point.plan().load().maxConcurrency(), point.ending().saturation()));
            }
        }
        SaturationBoundary boundary = SaturationBoundary.of(verdicts);
        return new KneeAnalysis(knee, boundary, Assessment.of(knee.knee(), boundary));
    }
}
