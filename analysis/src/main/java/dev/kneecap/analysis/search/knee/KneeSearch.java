package dev.kneecap.analysis.search.knee;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.knee.SegmentedKnee;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.search.Conclusion;
import dev.kneecap.analysis.search.PointTemplate;
import dev.kneecap.analysis.search.Prober;
import dev.kneecap.analysis.search.Search;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * The knee profile.
 *
 * @param adaptive whether to measure a finer grid around the first pass's knee
 * @param pointsEachSide of that grid's centre
 * @param maxStep the widest spacing of that grid
 */
public record KneeSearch(List<Integer> initialStreams, boolean adaptive, int pointsEachSide, int maxStep)
        implements Search {
    public KneeSearch {
        initialStreams = List.copyOf(initialStreams);
        BadInputException.require(
                initialStreams.size() >= SegmentedKnee.MIN_POINTS
                        && initialStreams.equals(List.copyOf(new TreeSet<>(initialStreams))),
                "the knee profile needs at least five distinct concurrencies, in increasing order");
    }

    /** Evenly spaced and rounded to whole streams, ties upward. */
    public static List<Integer> evenlySpaced(int min, int max, int count) {
        BadInputException.require(
                count > 1 && (long) max - min + 1 >= count,
                "min_streams to max_streams must hold at least count whole numbers, and count must be 5 or more");
        long steps = count - 1L;
        return IntStream.range(0, count)
                .mapToObj(i -> (int) (min + ((long) i * (max - min) + steps / 2) / steps))
                .toList();
    }

    @Override
    public Optional<Conclusion> run(Prober prober) {
        var points = new ArrayList<>(measure(prober, initialStreams));
        KneeAnalysis initial = KneeAnalysis.of(points);
        AdaptivePlan plan;
        if (!adaptive) {
            plan = AdaptivePlan.skipped("adaptive refinement is off");
        } else if (prober.halt().isPresent()) {
            plan = AdaptivePlan.skipped(prober.halt().get().message());
        } else {
            plan = AdaptivePlan.around(initial.assessment(), pointsEachSide, maxStep, initialStreams);
        }
        points.addAll(measure(prober, plan.concurrencies()));
        return Optional.of(new KneeConclusion(initial, plan, KneeAnalysis.of(points)));
    }

    private static List<Measurement> measure(Prober prober, List<Integer> streams) {
        var points = new ArrayList<Measurement>();
        for (int count : streams) {
            prober.measure(new Load.Concurrent(count)).ifPresent(points::add);
        }
        return points;
    }

    @Override
    public List<PointPlan> worstCase(PointTemplate template) {
        var streams = new ArrayList<>(initialStreams);
        streams.addAll(Collections.nCopies(
                adaptive ? 2 * pointsEachSide + 1 : 0, initialStreams.getLast() + (pointsEachSide + 1) * maxStep));
        return template.plans(streams.stream().<Load>map(Load.Concurrent::new).toList());
    }
}
