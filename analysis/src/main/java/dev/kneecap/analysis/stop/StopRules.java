package dev.kneecap.analysis.stop;

import dev.kneecap.analysis.log.Reply;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.workload.Request;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Watches one point's events, and says when its constraints end it. */
public final class StopRules {
    private final List<Constraint> constraints;
    private final Limits limits;
    private final boolean watchesErrors;
    private final int unstatedReplyTokens;
    private final @Nullable OverSaturationDetector detector;
    /** Set for each error, by the order in which requests ended. */
    private final BitSet errorRanks = new BitSet();

    private int sent;
    private int ended;
    private int errors;
    private long committedTokens;
    private boolean outOfTokens;
    private boolean settled;
    private boolean sendingEnded;
    private boolean pointEnded;
    private List<Constraint> endedSending = List.of();
    private List<Constraint> endedPoint = List.of();

    public StopRules(List<Constraint> constraints) {
        this.constraints = constraints;
        limits = Limits.of(constraints);
        Rule.OverSaturation saturation = null;
        boolean errorRules = false;
        int reserve = 0;
        for (Constraint constraint : constraints) {
            switch (constraint.rule()) {
                case Rule.OverSaturation rule -> saturation = rule;
                case Rule.MaxTokens rule -> reserve = rule.replyTokens();
                case Rule.MaxErrors _, Rule.MaxErrorRate _, Rule.MaxGlobalErrorRate _ -> errorRules = true;
                default -> {}
            }
        }
        watchesErrors = errorRules;
        unstatedReplyTokens = reserve;
        detector = saturation == null ? null : new OverSaturationDetector(saturation);
    }

    /** Whether only the clock and the count of requests sent can end the point. */
    public boolean ignoreReplies() {
        return detector == null
                && !watchesErrors
                && limits.completed() == Integer.MAX_VALUE
                && limits.tokens() == Long.MAX_VALUE;
    }

    public boolean sendingEnded() {
        return sendingEnded;
    }

    public boolean pointEnded() {
        return pointEnded;
    }

    /** Counts a request that is about to be sent, or refuses it for want of tokens. */
    public boolean admit(Request request, double now, int inFlightWithIt) {
        committedTokens += setAside(request.promptTokens(), request.outputTokens());
        outOfTokens = committedTokens > limits.tokens();
        if (!outOfTokens) {
            sent++;
            if (detector != null) {
                detector.requestStarted(now, inFlightWithIt);
            }
        }
        if (outOfTokens || sent >= limits.mostSent() || detector != null) {
            check(now);
        }
        return !outOfTokens;
    }

    public void firstToken(double now, double ttftSeconds) {
        if (detector != null) {
            detector.firstToken(now, ttftSeconds);
            check(now);
        }
    }

    private long setAside(int promptTokens, int outputTokens) {
        return (long) promptTokens + (outputTokens == Request.UNLIMITED ? unstatedReplyTokens : outputTokens);
    }

    public void requestEnded(double now, Reply reply, int askedPromptTokens, int askedOutputTokens) {
        committedTokens +=
                (long) reply.promptTokens() + reply.outputTokens() - setAside(askedPromptTokens, askedOutputTokens);
        if (reply.status() != Status.SUCCESSFUL) {
            errorRanks.set(ended);
            errors++;
        }
        ended++;
        if (detector != null) {
            detector.update(now);
        }
        if (ended >= limits.completed() || (watchesErrors && errors > 0) || detector != null) {
            check(now);
        }
    }

    /** Takes the verdict of whatever judges a {@link Rule.Settled} point. */
    public void settle(double now) {
        settled = true;
        check(now);
    }

    /** Applies every constraint; the events above call it only when one might hold. */
    public void check(double now) {
        if (pointEnded()) {
            return;
        }
        for (Constraint constraint : constraints) {
            Rule rule = constraint.rule();
            if (holds(rule, now)) {
                boolean waits = rule instanceof Rule.MaxRequests || rule instanceof Rule.MaxTokens;
                endedPoint = waits ? endedPoint : List.of(constraint);
                endedSending = sendingEnded ? endedSending : List.of(constraint);
                sendingEnded = true;
                pointEnded |= !waits;
            }
        }
    }

    private boolean holds(Rule rule, double now) {
        return switch (rule) {
            case Rule.MaxDuration(double seconds) -> now >= seconds;
            case Rule.Deadline(double seconds) -> now >= seconds;
            case Rule.MaxRequests(int count) -> sent >= count;
            case Rule.MaxCompleted(int count) -> ended >= count;
            case Rule.MaxTokens tokens -> outOfTokens && tokens.count() == limits.tokens();
            case Rule.Settled limit -> settled || sent >= limit.maxRequests();
            case Rule.MaxErrors(int count) -> errors >= count;
            case Rule.MaxErrorRate(double rate, int window) ->
                ended >= window
                        && (double) errorRanks.get(ended - window, ended).cardinality() / window >= rate;
            case Rule.MaxGlobalErrorRate(double rate, int minimum) ->
                ended >= minimum && (double) errors / ended >= rate;
            case Rule.OverSaturation _ -> detector != null && detector.demandsStop();
        };
    }

    public Ending ending(boolean interrupted) {
        return new Ending(
                endedSending,
                pointEnded() || interrupted ? endedPoint : endedSending,
                interrupted,
                detector == null ? null : detector.state());
    }
}
