package dev.kneecap.sim.calibrate;

import dev.kneecap.analysis.fit.Figure;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.sim.cost.Term;
import dev.kneecap.sim.cost.Terms;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * What is believed of the terms before a fit. Three points cannot fix eight terms, so this holds each near the
 * catalogue unless the data pulls it away.
 *
 * @param speedSpread that of the logarithm of how much slower than the catalogue the server is on the whole
 * @param undelayed the catalogue at the speed of the lightest point
 * @param guesses places to start from
 */
record Prior(List<Unknown> unknowns, double speedSpread, Terms undelayed, List<Terms> guesses) {
    /** An engine that plans a step while it runs the one before is this far ahead. */
    static final double USUAL_LAG_STEPS = 1;

    private static final double USUAL_REQUEST_MS = 10;

    /** A longer TTFT is spent in a queue, and says little of the front end. */
    private static final double MOST_TELLING_MS = 2000;

    /** The catalogue says next to nothing of a server that it only stands in for. */
    private static final double STAND_IN_WIDER = 4;

    /** A stand-in's pool has to be out of the way, unless the server shows its own. */
    private static final double STAND_IN_POOL = 1000;

    /** The lists are of the same points. */
    static Prior of(List<Evidence.Observed> observed, List<Evidence.Predicted> catalogue, Unstated unstated) {
        double wider = unstated.hardware() ? STAND_IN_WIDER : 1;
        double ttftMs =
                Math.min(observed.getFirst().values().getOrDefault(Figure.TTFT, USUAL_REQUEST_MS), MOST_TELLING_MS);
        double batch = Math.max(1, catalogue.getLast().conditions().mostBatch());
        var unknowns = new ArrayList<Unknown>(List.of(
                new Unknown.Factor(Term.STEP, 1, 0.2 * wider),
                new Unknown.Factor(Term.TOKEN, 1, 0.2 * wider),
                new Unknown.Factor(Term.CONTEXT, 1, 0.15 * wider),
                new Unknown.Factor(Term.SEQUENCE, 1, 0.6 * wider),
                new Unknown.Delay(Term.REQUEST_MS, USUAL_REQUEST_MS, ttftMs),
                new Unknown.Delay(Term.LAG_STEPS, USUAL_LAG_STEPS, 2),
                new Unknown.Delay(Term.RUNNING_MS, 0.1, ttftMs / batch)));
        Unknown.Factor pool = pool(observed.getLast(), catalogue.getLast(), unstated);
        if (unstated.pool()) {
            unknowns.add(pool);
        }
        // The lightest point tells how much slower than the catalogue the server is on the whole, which may be far.
        double slower = slower(
                observed.getFirst(), catalogue.getFirst(), Figure.TPOT, Figure.E2E, Figure.THROUGHPUT, Figure.TTFT);
        var values = new HashMap<>(Terms.USUAL.with(Term.KV_POOL, pool.likely()).values());
        Stream.of(Term.values()).filter(Term::isPartOfAStep).forEach(term -> values.put(term, slower));
        var undelayed = new Terms(values);
        double atPrompts = slower(observed.getFirst(), catalogue.getFirst(), Figure.TTFT) / slower;
        return new Prior(
                unknowns,
                wider,
                undelayed,
                unstated.hardware()
                        ? guesses(undelayed, List.of(1.0, 3.0, 10.0, atPrompts), List.of(1.0, 5.0, 25.0))
                        : guesses(undelayed, List.of(1.0, 3.0, 10.0), List.of(1.0)));
    }

    /** The share of the pool that each running sequence takes gives the pool's size, even if it never filled. */
    private static Unknown.Factor pool(Evidence.Observed heaviest, Evidence.Predicted catalogue, Unstated unstated) {
        double shown = poolPerSequence(catalogue.server()) / poolPerSequence(heaviest.server());
        return shown > 0 && Double.isFinite(shown)
                ? new Unknown.Factor(Term.KV_POOL, shown, 0.1)
                : new Unknown.Factor(Term.KV_POOL, unstated.hardware() ? STAND_IN_POOL : 1, 0.2);
    }

    private static double poolPerSequence(ServerStats server) {
        return server.kvUsage() == null || server.running() == null
                ? Double.NaN
                : server.kvUsage().mean() / server.running().mean();
    }

    /** With small delays, and slower again at prompts and for each sequence by these factors, as a CPU is. */
    private static List<Terms> guesses(Terms undelayed, List<Double> atPrompts, List<Double> perSequence) {
        var values = new HashMap<>(undelayed.values());
        values.putAll(Map.of(Term.REQUEST_MS, USUAL_REQUEST_MS / 2, Term.LAG_STEPS, 0.3, Term.RUNNING_MS, 0.03));
        var guesses = new ArrayList<Terms>();
        for (double token : atPrompts) {
            for (double sequence : perSequence) {
                values.put(Term.TOKEN, token * undelayed.get(Term.TOKEN));
                values.put(Term.SEQUENCE, sequence * undelayed.get(Term.SEQUENCE));
                guesses.add(new Terms(values));
            }
        }
        return guesses;
    }

    /** By the first of these figures that the point has. */
    private static double slower(Evidence.Observed point, Evidence.Predicted catalogue, Figure... figures) {
        return Stream.of(figures)
                .filter(point.noise()::containsKey)
                .mapToDouble(figure -> Math.pow(
                        point.values().getOrDefault(figure, Double.NaN)
                                / catalogue.values().getOrDefault(figure, Double.NaN),
                        figure == Figure.THROUGHPUT ? -1 : 1))
                .filter(Double::isFinite)
                .findFirst()
                .orElse(1);
    }

    double[] coordinates(Terms terms) {
        return unknowns.stream()
                .mapToDouble(each -> each.coordinate(terms.get(each.term())))
                .toArray();
    }

    Terms terms(double[] coordinates) {
        var values = new EnumMap<Term, Double>(Term.class);
        for (int i = 0; i < coordinates.length; i++) {
            values.put(unknowns.get(i).term(), unknowns.get(i).value(coordinates[i]));
        }
        return new Terms(values);
    }

    /** How many deviations from the likely these terms are: the server's speed as a whole, and then each term. */
    DoubleStream surprises(Terms terms) {
        double logSlower = (Math.log(terms.get(Term.STEP)) + Math.log(terms.get(Term.TOKEN))) / 2;
        return DoubleStream.concat(
                DoubleStream.of(logSlower / speedSpread),
                unknowns.stream().mapToDouble(each -> each.surprise(terms.get(each.term()), logSlower)));
    }
}
