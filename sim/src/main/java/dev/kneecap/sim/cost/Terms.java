package dev.kneecap.sim.cost;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** A value for some terms; the others leave the catalogue's server as it is. */
public record Terms(Map<Term, Double> values) {
    public static final Terms NONE = new Terms(Map.of());

    /** The catalogue's server behind a usual API server. */
    public static final Terms USUAL = new Terms(Map.of(Term.REQUEST_MS, 5.0, Term.LAG_STEPS, 0.5));

    public Terms {
        values = Collections.unmodifiableMap(new TreeMap<>(values));
    }

    public double get(Term term) {
        return values.getOrDefault(term, term.isFactor() ? 1.0 : 0.0);
    }

    public Terms with(Term term, double value) {
        var more = new HashMap<>(values);
        more.put(term, value);
        return new Terms(more);
    }

    public Terms without(Term term) {
        var others = new HashMap<>(values);
        others.remove(term);
        return new Terms(others);
    }
}
