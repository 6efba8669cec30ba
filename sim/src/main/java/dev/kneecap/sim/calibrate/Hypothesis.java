package dev.kneecap.sim.calibrate;

import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.cost.Terms;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a fit supposes of a server: its terms, and values for limits that nobody stated. */
public record Hypothesis(
        Terms terms, @Nullable Integer maxNumSeqs, @Nullable Integer maxNumBatchedTokens) {
    public static final Hypothesis CATALOGUE = new Hypothesis(Terms.NONE, null, null);

    public ServerSpec applyTo(ServerSpec server) {
        return server.with(terms)
                .withLimits(
                        Objects.requireNonNullElse(maxNumSeqs, server.batching().maxNumSeqs()),
                        Objects.requireNonNullElse(
                                maxNumBatchedTokens, server.batching().maxNumBatchedTokens()));
    }

    Hypothesis with(Terms others) {
        return new Hypothesis(others, maxNumSeqs, maxNumBatchedTokens);
    }
}
