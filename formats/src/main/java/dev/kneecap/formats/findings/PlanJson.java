package dev.kneecap.formats.findings;

import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.plan.Candidate;
import dev.kneecap.analysis.plan.Demand;
import dev.kneecap.analysis.plan.Offer;
import dev.kneecap.analysis.plan.Planned;
import dev.kneecap.formats.out.JsonValues;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** A plan for programs. */
public final class PlanJson {
    private PlanJson() {}

    public static ObjectNode document(Planned plan) {
        Demand demand = plan.demand();
        ObjectNode json = JsonValues.object()
                .put("kneecap_plan", 1)
                .put("subject", plan.subject())
                .put("origin", Origin.SIMULATED.key());
        ObjectNode asked = json.putObject("demand")
                .put("requests_per_s", demand.requestsPerSecond())
                .put("output_tokens_per_s", plan.prices().outputTokensPerSecond())
                .put("headroom", demand.headroom())
                .put("latency", demand.latency().key());
        ObjectNode slos = asked.putObject("slos_ms");
        demand.slos().forEach(slo -> slos.put(slo.latency().key(), slo.limitMs()));
        plan.prices().perGpuHour().forEach(json.putObject("prices_per_gpu_hour")::put);
        plan.rejections().forEach(json.put("candidates", plan.candidates()).putObject("rejected")::put);
        return json.set("cheapest", plan.cheapest() == null ? null : choice(plan, plan.cheapest()))
                .set("frontier", JsonValues.array(plan.frontier(), offer -> offer(plan, offer)))
                .set("by_hardware", JsonValues.array(plan.byHardware(), offer -> offer(plan, offer)));
    }

    private static ObjectNode choice(Planned plan, Planned.Choice choice) {
        ObjectNode json = offer(plan, choice.offer())
                .put("capacity_requests_per_s", choice.ceiling().requestsPerSecond())
                .put("headroom", plan.headroom(choice))
                .put("limited_by", choice.ceiling().limit().key());
        choice.ceiling().broken().stream().map(slo -> slo.latency().key()).forEach(json.putArray("breaks_first")::add);
        return json.put("vllm_serve", choice.command()).put("backend", choice.backend());
    }

    private static ObjectNode offer(Planned plan, Offer offer) {
        Candidate candidate = offer.candidate();
        ObjectNode json = JsonValues.object()
                .put("gpu", candidate.gpu())
                .put("tp", candidate.tp())
                .put("replicas", offer.replicas())
                .put("gpus", offer.gpus())
                .put("max_num_seqs", candidate.maxNumSeqs())
                .put("max_num_batched_tokens", candidate.maxNumBatchedTokens())
                .put("cost_per_hour", plan.prices().perHour(offer))
                .put("cost_per_million_tokens", plan.prices().perMillionTokens(offer))
                .set("latency_ms", JsonValues.number(offer.latencyMs()));
        ObjectNode promised = json.putObject("latencies_ms");
        List<Slo> slos = plan.demand().slos();
        for (int i = 0; i < slos.size(); i++) {
            promised.put(slos.get(i).latency().key(), offer.latenciesMs().get(i + 1));
        }
        offer.outside().forEach(json.putArray("outside_the_data")::add);
        return json;
    }
}
