package dev.kneecap.engine.run;

import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.stop.Limits;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.analysis.workload.SyntheticWorkload;
import dev.kneecap.analysis.workload.Trace;
import dev.kneecap.engine.spec.Data;
import dev.kneecap.engine.spec.HttpBackend;
import dev.kneecap.engine.spec.RunSpec;
import dev.kneecap.formats.out.JsonValues;
import dev.kneecap.load.client.config.Timeouts;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleFunction;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * The most that a run can use, worked out without a request. A figure is infinite where nothing limits it.
 *
 * @param mayRestart whether one point may be dropped and started again; the totals then count the largest twice
 * @param tokens prompts and replies together
 * @param seconds of load, simulated on a simulated target
 */
public record WorstCase(
        int points,
        boolean mayRestart,
        double requests,
        double tokens,
        double seconds,
        double pointSeconds,
        @Nullable Timeouts timeouts) {
    /** A Poisson count passes its mean by this many deviations about once in a billion points. */
    private static final double POISSON_DEVIATIONS = 6;

    private static final double UNLIMITED = Double.POSITIVE_INFINITY;

    public static WorstCase of(RunSpec spec) {
        List<PointPlan> plans = spec.worstCase();
        double requests = inAll(plans.stream().mapToDouble(WorstCase::requests).toArray(), spec);
        double[] seconds = plans.stream()
                .mapToDouble(plan -> Limits.of(plan.constraints()).latestEndSeconds())
                .toArray();
        double tokenBudget = spec.budget().tokens() == Long.MAX_VALUE
                ? UNLIMITED
                : (double) spec.budget().tokens();
        return new WorstCase(
                plans.size(),
                spec.correctsLengths(),
                requests,
                Math.min(tokenBudget, requests * tokensPerRequest(spec)),
                Math.min(spec.budget().seconds(), inAll(seconds, spec)),
                Math.min(spec.budget().seconds(), Arrays.stream(seconds).max().orElse(0)),
                spec.backend() instanceof HttpBackend http ? http.client().timeouts() : null);
    }

    private static double inAll(double[] byPoint, RunSpec spec) {
        return Arrays.stream(byPoint).sum()
                + (spec.correctsLengths() ? Arrays.stream(byPoint).max().orElse(0) : 0);
    }

    private static double requests(PointPlan plan) {
        double requests = plan.requestLimit() == Integer.MAX_VALUE ? UNLIMITED : plan.requestLimit();
        Limits limits = Limits.of(plan.constraints());
        if (limits.completed() == requests && limits.completed() < limits.requests()) {
            requests += plan.load().maxConcurrency();
        }
        requests = limits.mostSent() < Integer.MAX_VALUE ? Math.min(requests, limits.mostSent()) : requests;
        if (plan.load() instanceof Load.Rate rate) {
            double expected = rate.requestsPerSecond() * limits.latestEndSeconds();
            double margin = POISSON_DEVIATIONS
                    * Math.sqrt((expected + 1) / rate.arrivals().burstiness());
            return Math.min(requests, Math.ceil(expected + margin));
        }
        return requests;
    }

    private static double tokensPerRequest(RunSpec spec) {
        return switch (spec.data()) {
            case Data.Lengths(SyntheticWorkload synthetic)
            when synthetic.later().outputTokens().max() != Request.UNLIMITED -> synthetic.maxTokensPerRequest();
            case Data.Lengths(Trace trace) ->
                trace.arrivals().stream()
                        .mapToDouble(request -> request.promptTokens() + request.outputTokens())
                        .max()
                        .orElseThrow();
            case Data.None _ -> 1;
            default -> UNLIMITED;
        };
    }

    public String describe() {
        return "At most " + points + (points == 1 ? " point" : " points") + limit(" of %s s", pointSeconds, "")
                + (mayRestart
                        ? ", and one restart if prompts miss their lengths (naming the --tokenizer avoids it)"
                        : "")
                + "; in all " + limit("%s requests", requests, "as many requests as the server takes")
                + ", " + limit("%s tokens", tokens, "any number of tokens")
                + " and " + limit("%s s", seconds, "any length of time") + "."
                + (timeouts == null
                        ? ""
                        : limit(" A request fails after %s s with no first token,", timeouts.firstTokenSeconds(), "")
                                + limit(" or a stall of %s s.", timeouts.stallSeconds(), ""));
    }

    private static String limit(String form, double value, String unlimited) {
        return Double.isFinite(value)
                ? form.replace("%s", String.format(Locale.ROOT, "%,.0f", Math.ceil(value)))
                : unlimited;
    }

    public ObjectNode toJson() {
        DoubleFunction<@Nullable Long> finite =
                value -> Double.isFinite(value) ? Long.valueOf((long) Math.ceil(value)) : null;
        return JsonValues.object()
                .put("max_points", points)
                .put("max_point_seconds", finite.apply(pointSeconds))
                .put("max_requests", finite.apply(requests))
                .put("max_tokens", finite.apply(tokens))
                .put("max_seconds", finite.apply(seconds));
    }
}
