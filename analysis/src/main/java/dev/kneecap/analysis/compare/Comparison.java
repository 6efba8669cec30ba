package dev.kneecap.analysis.compare;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.analysis.result.TimingNoise;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/**
 * Two serving results, sweep by sweep.
 *
 * @param dropped the names of the sweeps that only the earlier result has
 */
public record Comparison(List<Pair> pairs, List<String> dropped, List<String> added) {
    /** The chance that noise alone gets any figure of a comparison called a change. */
    private static final double FALSE_ALARM = 0.05;

    /** Two sweeps, and the earlier one's loads that the later one lacks. */
    public record Pair(Sweep before, Sweep after, List<Slo> slos, List<Change> changes, List<Double> unmatched) {
        /** Whether they were simulated from different kernel timings, whose noise is then part of the comparison. */
        public boolean restsOnTimings() {
            return TimingNoise.differ(before.setup(), after.setup());
        }
    }

    /**
     * Pairs the sweeps, and works out what changed in each pair.
     *
     * @param slos empty for those that each earlier sweep was saved with
     * @throws BadInputException if no two sweeps have the same axis and workload
     */
    public static Comparison of(List<Sweep> before, List<Sweep> after, Latency latency, List<Slo> slos) {
        List<Pair> pairs = new ArrayList<>();
        List<String> dropped = new ArrayList<>();
        List<Sweep> left = new ArrayList<>(after);
        for (Sweep sweep : before) {
            // Each must be the other's choice, or the first of several like sweeps would take a partner that is not its
            // own.
            Optional<Sweep> partner = Pairing.partner(sweep, after)
                    .filter(other -> Pairing.partner(other, before).equals(Optional.of(sweep)));
            partner.ifPresentOrElse(
                    other -> pairs.add(SweepComparison.of(sweep, other, latency, slos.isEmpty() ? sweep.slos() : slos)),
                    () -> dropped.add(sweep.name()));
            partner.ifPresent(left::remove);
        }
        if (pairs.isEmpty()) {
            throw new BadInputException(
                    "the results cannot be compared, as "
                            + Pairing.obstacle(before.getFirst(), after.getFirst())
                                    .orElse(
                                            "nothing shows which of their sweeps belong together; give one each, or add --merge if they are repeats"));
        }
        BadInputException.require(
                pairs.stream().anyMatch(pair -> !pair.changes().isEmpty()),
                "the results cannot be compared, as they have no load in common");
        return new Comparison(pairs, dropped, left.stream().map(Sweep::name).toList());
    }

    public Change.Verdict verdict(Change change) {
        return change.verdict(falseAlarmOfEach());
    }

    public Change.Gate gate(Change change, double limit) {
        return change.gate(limit, falseAlarmOfEach());
    }

    /** The worst of the changes. A sweep that was dropped, or that shows nothing to judge, leaves it undecided. */
    public Change.Gate gate(double limit) {
        boolean blind = !dropped.isEmpty() || pairs.stream().anyMatch(Comparison::isBlind);
        return changes()
                .map(change -> gate(change, limit))
                .reduce(
                        blind ? Change.Gate.UNDECIDED : Change.Gate.HELD,
                        BinaryOperator.maxBy(Comparator.naturalOrder()));
    }

    public static boolean isBlind(Pair pair) {
        return pair.changes().stream().noneMatch(change -> change.gated() && change.kind() != Change.Kind.FAILURES);
    }

    public Stream<Change> changes() {
        return pairs.stream().flatMap(pair -> pair.changes().stream());
    }

    /** Bonferroni's correction. */
    private double falseAlarmOfEach() {
        return FALSE_ALARM
                / (double) Math.max(
                        1,
                        changes()
                                .filter(change -> change.difference().chance() < 1)
                                .count());
    }
}
