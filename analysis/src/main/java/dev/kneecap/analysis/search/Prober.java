package dev.kneecap.analysis.search;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointDroppedException;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Target;
import dev.kneecap.analysis.point.TargetFailedException;
import dev.kneecap.analysis.stop.Constraint;
import dev.kneecap.analysis.stop.Rule;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Measures points for a search, and applies the rules that hold for a whole run whichever search it is. */
public final class Prober {
    private final Target target;
    private final PointTemplate template;
    private final Budget budget;
    private final int passes;
    private final List<Measurement> measurements = new ArrayList<>();
    private final Map<Axis, Double> rateLimitedFrom = new HashMap<>();
    private double seconds;
    private long tokens;
    private @Nullable Halt halt;

    public Prober(Target target, PointTemplate template, Budget budget) {
        this(target, template, budget, 1);
    }

    /** @param passes how often each point will be measured, all within the budget */
    public Prober(Target target, PointTemplate template, Budget budget, int passes) {
        this.passes = passes;
        this.target = target;
        this.template = template;
        this.budget = budget;
    }

    /** Empty if the run has {@link #halt}ed, or if the server already answered a lower load with 429s. */
    public Optional<Measurement> measure(Load load) {
        return measure(load, plan -> plan);
    }

    /** As {@link #measure(Load)}, with the search's own changes to the point. */
    public Optional<Measurement> measure(Load load, UnaryOperator<PointPlan> change) {
        if (halt == null && seconds >= budget.seconds()) {
            halt = outOfTime();
        }
        Double limited = rateLimitedFrom.get(load.axis());
        if (halt != null || (limited != null && load.value() > limited)) {
            return Optional.empty();
        }
        PointPlan plan = change.apply(template.plan(measurements.size(), load));
        var deadline = new Rule.Deadline(budget.seconds() - seconds);
        if (Double.isFinite(deadline.seconds())) {
            plan = plan.with(deadline);
        }
        if (budget.tokens() < Long.MAX_VALUE) {
            plan = plan.with(new Rule.MaxTokens(budget.tokens() - tokens, budget.replyTokens()));
        }
        Measurement point;
        try {
            point = target.measure(plan);
        } catch (PointDroppedException dropped) {
            seconds += dropped.seconds();
            tokens += dropped.tokens();
            return measure(load, change);
        } catch (TargetFailedException e) {
            fail(String.valueOf(e.getMessage()));
            return Optional.empty();
        }
        measurements.add(point);
        seconds += point.seconds();
        tokens += point.metrics().usage().tokens();
        if (point.caveats().contains(Caveat.RATE_LIMITED)) {
            rateLimitedFrom.merge(load.axis(), load.value(), Math::min);
        }
        halt = haltAfter(point, deadline);
        return point.isUsable() ? Optional.of(point) : Optional.empty();
    }

    private @Nullable Halt haltAfter(Measurement point, Rule deadline) {
        if (point.ending().interrupted()) {
            return new Halt(Halt.Cause.INTERRUPTED, "the run was interrupted");
        }
        if (point.requests(Status.SUCCESSFUL) == 0
                && !point.errorCounts().isEmpty()
                && point.metrics().throughput() == 0
                && !point.caveats().contains(Caveat.RATE_LIMITED)) {
            return new Halt(
                    Halt.Cause.FAILED,
                    "every request failed: "
                            + point.errorCounts().keySet().iterator().next());
        }
        for (Constraint cause : point.ending().causes().toList()) {
            if (cause.rule() instanceof Rule.MaxTokens) {
                return new Halt(
                        Halt.Cause.OUT_OF_TOKENS,
                        "the run used up its %,d tokens (--max-total-tokens)".formatted(budget.tokens()));
            }
            if (cause.rule().equals(deadline)) {
                return outOfTime();
            }
            if (cause.scope() == Constraint.Scope.ALL) {
                return new Halt(
                        Halt.Cause.CONSTRAINT, cause.rule().kind() + " has stopping_scope=all, and ended a point");
            }
        }
        return null;
    }

    private Halt outOfTime() {
        return new Halt(
                Halt.Cause.OUT_OF_TIME,
                "the run used up its %,.0f seconds (--max-total-seconds)".formatted(budget.seconds()));
    }

    /** What is left of the search's time is too little for a point. That ends the run, unless passes follow. */
    public void giveUpTime() {
        if (halt == null && passes == 1) {
            halt = outOfTime();
        }
    }

    /** Goes on although the last point halted the run, if it did so for this cause. */
    public void overrule(Halt.Cause cause) {
        if (halt != null && halt.cause() == cause) {
            halt = null;
        }
    }

    /** Ends the run as failed. */
    public void fail(String message) {
        halt = new Halt(Halt.Cause.FAILED, message);
    }

    public Optional<Halt> halt() {
        return Optional.ofNullable(halt);
    }

    /** Every point so far, in the order measured. */
    public List<Measurement> measurements() {
        return Collections.unmodifiableList(measurements);
    }

    public Budget budget() {
        return budget;
    }

    public int passes() {
        return passes;
    }

    public double elapsedSeconds() {
        return seconds;
    }
}
