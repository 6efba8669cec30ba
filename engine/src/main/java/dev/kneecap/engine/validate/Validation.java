package dev.kneecap.engine.validate;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.validation.Attempt;
import dev.kneecap.analysis.validation.Family;
import dev.kneecap.analysis.validation.Finders;
import dev.kneecap.analysis.validation.Formulas;
import dev.kneecap.analysis.validation.KneeFinder;
import dev.kneecap.analysis.validation.KnownServer;
import dev.kneecap.analysis.validation.Score;
import dev.kneecap.analysis.validation.Trials;
import dev.kneecap.engine.jobs.JobRunner;
import dev.kneecap.engine.jobs.Jobs;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Scores finders and searches on servers drawn at random. Each server has its own seed, so the scores do not
 * depend on how many threads or machines share the jobs.
 *
 * @param trials how many servers of each family of formulas to draw; a tenth as many are simulated, each several times
 */
public record Validation(int trials, long seed) implements Jobs<Validation.Round> {
    public static final Validation DEFAULT = new Validation(240, 1);

    private static final int FORMULAS_PER_SIMULATED = 10;
    private static final int REPEATS_PER_SIMULATED = 4;

    private static final int MAX_TRIALS = 100_000;

    public Validation {
        BadInputException.require(
                trials >= 1 && trials <= MAX_TRIALS, "trials must be from 1 to " + MAX_TRIALS + ", not " + trials);
    }

    /** Kneecap's finders and searches, beside their peers. */
    public List<Score> run() {
        return run(JobRunner.LOCAL);
    }

    public List<Score> run(JobRunner runner) {
        return scores(runner.run(this));
    }

    /** A finder of your own, beside the built-in ones on the same sweeps. */
    public List<Score> score(String name, KneeFinder finder) {
        BadInputException.require(!Finders.builtIn().containsKey(name), "a built-in finder is named " + name);
        var finders = new LinkedHashMap<>(Map.of(name, finder));
        finders.putAll(Finders.builtIn());
        return scores(IntStream.range(0, trials)
                .parallel()
                .mapToObj(trial -> round(trial, finders, false))
                .toList());
    }

    private static List<Score> scores(List<Round> rounds) {
        return Score.of(
                rounds.stream().flatMap(round -> round.attempts().stream()).toList());
    }

    /** The attempts on one server of each family. */
    public record Round(List<Attempt> attempts) {}

    @Override
    public int count() {
        return trials;
    }

    @Override
    public Round run(int trial) {
        return round(trial, Finders.builtIn(), true);
    }

    @Override
    public Class<Round> resultType() {
        return Round.class;
    }

    private Round round(int trial, Map<String, KneeFinder> finders, boolean withSearches) {
        Iterator<SplittableRandom> seeds = Stream.generate(new SplittableRandom(seed)::split)
                .skip((long) trial * Family.values().length)
                .iterator();
        var limits = List.of(SimulatedServers.Limit.values());
        var attempts = new ArrayList<Attempt>();
        for (Family family : Family.values()) {
            SplittableRandom random = seeds.next();
            if (family != Family.SIMULATED) {
                attempts.addAll(onServer(Formulas.draw(family, random), 1, finders, withSearches, random));
            } else if (trial % FORMULAS_PER_SIMULATED == 0) {
                var limit = limits.get(trial / FORMULAS_PER_SIMULATED % limits.size());
                attempts.addAll(onSimulated(new SimulatedServers(limit, random), finders, withSearches, random));
            }
        }
        return new Round(attempts);
    }

    private static List<Attempt> onServer(
            KnownServer server,
            int repeats,
            Map<String, KneeFinder> finders,
            boolean withSearches,
            RandomGenerator random) {
        // Each has its own generator, so that the sweeps are the same with the searches and without.
        var trials = new Trials(server, new SplittableRandom(random.nextLong()));
        var searches = new Trials(server, new SplittableRandom(random.nextLong()));
        trials.ofLongerSweep(finders);
        for (int repeat = 0; repeat < repeats; repeat++) {
            trials.ofFinders(finders, withSearches);

            if (withSearches) {
                searches.ofKneeSearches();
            }
        }
        if (!withSearches) {
            trials.againstSaturation();
        }
        return Stream.concat(trials.attempts().stream(), searches.attempts().stream())
                .toList();
    }

    private static List<Attempt> onSimulated(
            SimulatedServers drawn, Map<String, KneeFinder> finders, boolean withSearches, RandomGenerator random) {
        KnownServer closed = drawn.byConcurrency();
        var attempts = new ArrayList<>(onServer(closed, REPEATS_PER_SIMULATED, finders, withSearches, random));
        for (KnownServer server : withSearches ? List.of(closed, drawn.byRate()) : List.<KnownServer>of()) {
            var trials = new Trials(server, random);
            Slo slo = drawn.slo();
            for (int repeat = 0; repeat < REPEATS_PER_SIMULATED; repeat++) {
                trials.ofCapacitySearches(slo);
            }
            attempts.addAll(trials.attempts());
        }
        return attempts;
    }
}
