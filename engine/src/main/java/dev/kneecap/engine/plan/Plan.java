package dev.kneecap.engine.plan;

import dev.kneecap.analysis.plan.Candidate;
import dev.kneecap.analysis.plan.Ceiling;
import dev.kneecap.analysis.plan.Offer;
import dev.kneecap.analysis.plan.Planned;
import dev.kneecap.analysis.plan.Prices;
import dev.kneecap.engine.jobs.JobRunner;
import dev.kneecap.engine.jobs.Jobs;
import dev.kneecap.engine.spec.DescribedServer;
import dev.kneecap.sim.plan.CeilingSearch;
import dev.kneecap.sim.plan.Confirmation;
import dev.kneecap.sim.plan.Question;
import dev.kneecap.sim.plan.Screening;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Searches deployments: screens every candidate, and then confirms those that may be the cheapest or the fastest. */
public final class Plan {
    /** Screenings are noisy, so several of the best on each kind of hardware get a second look. */
    private static final int FINALISTS_PER_HARDWARE = 2;

    /** On hardware that is this close to the cheapest, more do. */
    private static final double CLOSE_IN_COST = 1.25;

    private static final int FINALISTS_IF_CLOSE = 5;

    private Plan() {}

    /** One capacity search for each candidate. */
    public record Screenings(Question question, List<Candidate> candidates) implements Jobs<Screening> {
        @Override
        public int count() {
            return candidates.size();
        }

        @Override
        public Screening run(int index) {
            return Screening.of(question, candidates.get(index));
        }

        @Override
        public Class<Screening> resultType() {
            return Screening.class;
        }
    }

    /** A screened candidate, and the replicas to confirm it with; 0 for the fewest that will do. */
    public record Finalist(Screening screening, int replicas) {}

    /** The offer is null if the promises did not hold after all. */
    public record Confirmed(@Nullable Offer offer) {}

    public record Confirmations(Question question, List<Finalist> finalists) implements Jobs<Confirmed> {
        @Override
        public int count() {
            return finalists.size();
        }

        @Override
        public Confirmed run(int index) {
            Finalist finalist = finalists.get(index);
            var confirmation = new Confirmation(question, finalist.screening());
            return new Confirmed(
                    (finalist.replicas() == 0 ? confirmation.fewest() : confirmation.with(finalist.replicas()))
                            .orElse(null));
        }

        @Override
        public Class<Confirmed> resultType() {
            return Confirmed.class;
        }
    }

    public static Planned execute(PlanSpec spec, JobRunner runner) {
        if (!spec.relative() && !spec.onlyCounts()) {
            return search(spec, spec.question(), null, runner);
        }
        Screening one =
                Screening.of(spec.question(), Candidates.of(spec.described().server()));
        Ceiling single = one.rejection() == null
                ? new CeilingSearch(spec.question(), one).of(1, 0).orElse(null)
                : null;
        double unit = !spec.relative() ? 1 : single == null ? 0 : single.requestsPerSecond();
        Question question = spec.question().at(unit * spec.question().demand().requestsPerSecond());
        return unit > 0
                ? search(spec, question, single, runner)
                : new Planned(
                        subject(spec),
                        question.demand(),
                        new Prices(spec.pricePerGpuHour()),
                        null,
                        List.of(one.candidate()),
                        Map.of(Objects.requireNonNullElse(one.rejection(), Screening.NO_LOAD), 1),
                        List.of(),
                        List.of(),
                        null);
    }

    private static Planned.Subject subject(PlanSpec spec) {
        DescribedServer described = spec.described();
        return new Planned.Subject(
                (spec.onlyCounts() ? described.description() : described.model().name())
                        + (described.calibration() == null ? ", from the catalogue" : ", calibrated"),
                !described.isStandIn(),
                described.server().replicas().routing().key(),
                spec.notes(),
                spec.relative() ? multiple(spec) : null,
                spec.measuredLimit());
    }

    private static Planned.Multiple multiple(PlanSpec spec) {
        DescribedServer described = spec.described();
        Candidate own = Candidates.of(described.server());
        return new Planned.Multiple(
                spec.question().demand().requestsPerSecond(),
                described.isStandIn()
                        ? described.description()
                        : described.description() + " with max_num_seqs=" + own.maxNumSeqs()
                                + " and max_num_batched_tokens=" + own.maxNumBatchedTokens(),
                !described.isStandIn() && Stream.of("gpu", "calibration").noneMatch(spec.backendKeys()::has));
    }

    private static Planned search(PlanSpec spec, Question question, @Nullable Ceiling single, JobRunner runner) {
        var prices = new Prices(spec.pricePerGpuHour());
        var viable = new LinkedHashMap<Candidate, Screening>();
        var rejections = new TreeMap<String, Integer>();
        for (Screening screening : runner.run(new Screenings(question, spec.candidates()))) {
            if (screening.rejection() == null) {
                viable.put(screening.candidate(), screening);
            } else {
                rejections.merge(screening.rejection(), 1, Integer::sum);
            }
        }
        List<Offer> offers = runner.run(new Confirmations(question, finalists(viable, prices))).stream()
                .flatMap(confirmed -> Stream.ofNullable(confirmed.offer()))
                .toList();
        List<Offer> frontier = prices.frontier(offers);
        List<Offer> byHardware = byHardware(offers, Offer::candidate).stream()
                .map(group -> prices.frontier(group).getFirst())
                .sorted(Comparator.comparingDouble(prices::perHour).thenComparingDouble(Offer::latencyMs))
                .toList();
        Planned.Choice cheapest = frontier.stream()
                .findFirst()
                .map(offer -> new Planned.Choice(
                        offer,
                        new CeilingSearch(question, Objects.requireNonNull(viable.get(offer.candidate())))
                                .of(offer.replicas(), question.demand().peakRate())
                                .orElseThrow(),
                        Recipe.vllmServe(spec, offer).orElse(null),
                        Recipe.backend(spec, offer).orElse(null)))
                .orElse(null);
        return new Planned(
                subject(spec),
                question.demand(),
                prices,
                single,
                spec.candidates(),
                rejections,
                frontier,
                byHardware,
                cheapest);
    }

    private static List<Finalist> finalists(Map<Candidate, Screening> viable, Prices prices) {
        ToDoubleFunction<Screening> cost =
                screening -> prices.perHour(screening.estimates().getFirst());
        double least = viable.values().stream().mapToDouble(cost).min().orElse(0);
        var finalists = new LinkedHashSet<Finalist>();
        for (List<Screening> group : byHardware(viable.values(), Screening::candidate)) {
            List<Screening> ranked = group.stream()
                    .sorted(Comparator.comparingDouble(Screening::capacity).reversed())
                    .toList();
            ranked.stream()
                    .limit(
                            cost.applyAsDouble(ranked.getFirst()) <= CLOSE_IN_COST * least
                                    ? FINALISTS_IF_CLOSE
                                    : FINALISTS_PER_HARDWARE)
                    .forEach(screening -> finalists.add(new Finalist(screening, 0)));
        }
        for (Offer estimate : prices.frontier(viable.values().stream()
                .flatMap(screening -> screening.estimates().stream())
                .toList())) {
            Screening screening = Objects.requireNonNull(viable.get(estimate.candidate()));
            finalists.add(new Finalist(
                    screening, estimate.equals(screening.estimates().getFirst()) ? 0 : estimate.replicas()));
        }
        return List.copyOf(finalists);
    }

    private static <T> Collection<List<T>> byHardware(Collection<T> items, Function<T, Candidate> candidate) {
        return items.stream()
                .collect(Collectors.groupingBy(
                        item -> List.of(
                                candidate.apply(item).gpu(),
                                candidate.apply(item).tp()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values();
    }
}
