package dev.kneecap.formats.findings;

import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.knee.Interval;
import dev.kneecap.analysis.plan.Candidate;
import dev.kneecap.analysis.plan.Ceiling;
import dev.kneecap.analysis.plan.Demand;
import dev.kneecap.analysis.plan.Offer;
import dev.kneecap.analysis.plan.Planned;
import dev.kneecap.analysis.plan.Prices;
import dev.kneecap.formats.out.JsonValues;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** A plan for programs. */
public final class PlanJson {
    private PlanJson() {}

    public static ObjectNode document(Planned plan) {
        Demand demand = plan.demand();
        ObjectNode json = JsonValues.object()
                .put("kneecap_plan", 1)
                .put("subject", plan.subject().name())
                .put("origin", Origin.SIMULATED.key());
        ObjectNode asked = json.putObject("demand")
                .put("requests_per_s", demand.requestsPerSecond())
                .put("output_tokens_per_s", demand.outputTokensPerSecond())
                .put("headroom", demand.headroom())
                .put("latency", demand.latency().key());
        Planned.Multiple multiple = plan.subject().multiple();
        asked.put("multiple", multiple == null ? null : Double.valueOf(multiple.times()))
                .put("multiple_of", multiple == null ? null : multiple.replica());
        ObjectNode slos = asked.putObject("slos_ms");
        demand.slos().forEach(slo -> slos.put(slo.latency().key(), slo.limitMs()));
        plan.prices().perGpuHour().forEach(json.putObject("prices_per_gpu_hour")::put);
        plan.rejections()
                .forEach(json.put("candidates", plan.candidates().size()).putObject("rejected")::put);
        plan.subject()
                .notes()
                .forEach(json.put("routing", plan.subject().routing()).putArray("notes")::add);
        return json.set("one_replica", plan.single() == null ? null : ceiling(plan.single()))
                .set("cheapest", plan.cheapest() == null ? null : choice(plan, plan.cheapest()))
                .set("frontier", JsonValues.array(plan.frontier(), offer -> offer(plan, offer)))
                .set("by_hardware", JsonValues.array(plan.byHardware(), offer -> offer(plan, offer)));
    }

    private static ObjectNode choice(Planned plan, Planned.Choice choice) {

        return offer(plan, choice.offer())
                .put("replicas_to_be_sure", orNull(plan.replicasToBeSure(choice)))
                .put("replicas_at_random", orNull(plan.replicasAtRandom()))
                .setAll(ceiling(choice.ceiling()))
                .put("headroom", plan.headroom(choice))
                .put("headroom_to_be_sure", plan.headroomToBeSure(choice))
                .put("vllm_serve", choice.command())
                .put("backend", choice.backend());
    }

    private static @Nullable Long orNull(OptionalLong count) {
        return count.isPresent() ? Long.valueOf(count.getAsLong()) : null;
    }

    private static ObjectNode ceiling(Ceiling ceiling) {
        Interval interval = ceiling.interval();
        ObjectNode json = JsonValues.object()
                .put("holds_requests_per_s", ceiling.surely())
                .put("capacity_requests_per_s", ceiling.requestsPerSecond());
        json.set(
                "capacity_interval",
                interval == null ? null : json.arrayNode().add(interval.low()).add(interval.high()));
        ceiling.outside().forEach(json.putArray("capacity_outside_the_data")::add);
        ceiling.broken().stream().map(slo -> slo.latency().key()).forEach(json.putArray("breaks_first")::add);
        return json.put("limited_by", ceiling.limit().key());
    }

    private static ObjectNode offer(Planned plan, Offer offer) {
        Candidate candidate = offer.candidate();
        boolean known = plan.subject().hardwareKnown();
        Prices prices = plan.prices();
        Demand demand = plan.demand();
        ObjectNode json = JsonValues.object()
                .put("gpu", known ? candidate.gpu() : null)
                .put("tp", known ? Integer.valueOf(candidate.tp()) : null)
                .put("replicas", offer.replicas())
                .put("gpus", known ? Long.valueOf(offer.gpus()) : null)
                .put("max_num_seqs", candidate.maxNumSeqs())
                .put("max_num_batched_tokens", candidate.maxNumBatchedTokens())
                .put("cost_per_hour", prices.areKnown() ? Double.valueOf(prices.perHour(offer)) : null)
                .put(
                        "cost_per_million_tokens",
                        prices.areKnown() ? Double.valueOf(prices.perMillionTokens(offer, demand)) : null)
                .set("latency_ms", JsonValues.number(offer.latencyMs()));
        ObjectNode promised = json.putObject("latencies_ms");
        List<Slo> slos = demand.slos();
        for (int i = 0; i < slos.size(); i++) {
            promised.put(slos.get(i).latency().key(), offer.latenciesMs().get(i + 1));
        }
        offer.outside().forEach(json.putArray("outside_the_data")::add);
        return json;
    }
}
