package dev.kneecap.analysis.search;

import dev.kneecap.analysis.load.Load;
import java.util.List;
import java.util.Optional;

/** The loads that the user listed, in that order. */
public record FixedLoads(List<Load> knownLoads) implements Search {
    @Override
    public Optional<Conclusion> run(Prober prober) {
        for (Load load : knownLoads) {
            var _ = prober.measure(load);
        }
        return Optional.empty();
    }

    @Override
    public int maxPoints() {
        return knownLoads.size();
    }
}
