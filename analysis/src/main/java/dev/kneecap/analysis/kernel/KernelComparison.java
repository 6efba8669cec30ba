package dev.kneecap.analysis.kernel;

import dev.kneecap.analysis.BadInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Kneecap's kernels in two runs. Baselines are left out, and the ceilings serve as the control.
 *
 * @param dropped the cases that only the earlier run has
 * @param machineChange the most that a ceiling differs between the runs, as a share
 */
public record KernelComparison(
        List<KernelChange> changes, List<KernelCase> dropped, List<KernelCase> added, double machineChange) {

    public static KernelComparison of(KernelResults before, KernelResults after) {
        List<KernelChange> changes = new ArrayList<>();
        double machine = 0;
        for (KernelTiming row : before.rows()) {
            Optional<KernelTiming> match = after.find(row.work(), KernelTiming.OURS);
            if (row.isOurs() && match.isPresent()) {
                double drift = before.ceilings(row.work())
                        .flatMap(a -> after.ceilings(row.work()).map(a::driftFrom))
                        .orElse(0.0);
                changes.add(KernelChange.of(row, match.get(), drift));
                machine = Math.max(machine, drift);
            }
        }
        BadInputException.require(
                !changes.isEmpty(),
                "the results have no kernel in common at the same device, shape, format, batch, context and threads");
        return new KernelComparison(changes, onlyIn(before, after), onlyIn(after, before), Math.expm1(machine));
    }

    private static List<KernelCase> onlyIn(KernelResults one, KernelResults other) {
        return one.rows().stream()
                .filter(KernelTiming::isOurs)
                .map(KernelTiming::work)
                .filter(work -> other.find(work, KernelTiming.OURS).isEmpty())
                .toList();
    }

    /** Whether the two builds took turns in the same JVMs. */
    public boolean paired() {
        return changes.stream().allMatch(change -> change.before().tookTurnsWith(change.after()));
    }

    /** Why a gate at this share is missed. It passes only if every kernel is shown to be within it. */
    public List<String> failures(double limit) {
        return Stream.concat(
                        changes.stream()
                                .filter(change -> change.most() > limit)
                                .map(change -> change.after().work().name()
                                        + (change.least() > limit
                                                ? " is slower beyond the limit"
                                                : " is too noisy to decide; time it with more --forks")),
                        dropped.stream().map(work -> work.name() + " was not timed again"))
                .toList();
    }
}
