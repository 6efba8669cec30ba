package dev.kneecap.sim.calibrate;

import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.cost.Terms;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** What a fit supposes of a server: its terms, and values for limits that nobody stated. */
public record Hypothesis(Terms terms, Map<Limit, Integer> limits) {
    public static final Hypothesis CATALOGUE = new Hypothesis(Terms.USUAL, Map.of());

    public Hypothesis {
        limits = Collections.unmodifiableMap(new TreeMap<>(limits));
    }

    public ServerSpec applyTo(ServerSpec server) {
        return server.with(terms)
                .withLimits(valueOf(Limit.MAX_NUM_SEQS, server), valueOf(Limit.MAX_NUM_BATCHED_TOKENS, server));
    }

    int valueOf(Limit limit, ServerSpec server) {
        return limits.getOrDefault(limit, limit.of(server));
    }

    Hypothesis with(Terms others) {
        return new Hypothesis(others, limits);
    }

    Hypothesis without(Limit limit) {
        var fewer = new HashMap<>(limits);
        fewer.remove(limit);
        return new Hypothesis(terms, fewer);
    }

    Hypothesis with(Limit limit, int value) {
        var more = new HashMap<>(limits);
        more.put(limit, value);
        return new Hypothesis(terms, more);
    }
}
