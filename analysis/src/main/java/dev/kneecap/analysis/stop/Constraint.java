package dev.kneecap.analysis.stop;

import dev.kneecap.analysis.Keyed;

/**
 * A rule that ends a point.
 *
 * @param scope whether later points are skipped too, once this rule has ended one
 */
public record Constraint(Rule rule, Scope scope) {
    public enum Scope implements Keyed {
        CURRENT,
        ALL
    }

    public static Constraint of(Rule rule) {
        return new Constraint(rule, Scope.CURRENT);
    }
}
