package dev.kneecap.analysis.point;

import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.log.Field;
import dev.kneecap.analysis.log.RequestLog;
import dev.kneecap.analysis.log.Window;
import dev.kneecap.analysis.metrics.Metrics;
import dev.kneecap.analysis.metrics.Stability;
import dev.kneecap.analysis.metrics.View;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;

/** What a point's log says against taking it at face value. */
public final class Caveats {
    /** A point in which more than this share of the requests fail is not being served. */
    public static final double MAX_FAILED_SHARE = 0.05;

    /** Below this share of the requests, a 429 or a wait for the in-flight cap did not shape the point. */
    private static final double NEGLIGIBLE_SHARE = 0.01;

    private static final double FILLING_SHARE = 0.25;
    private static final Set<Caveat> NOT_SUSTAINED = Set.of(Caveat.FELL_BEHIND, Caveat.GROWING_QUEUE, Caveat.TOO_SHORT);

    private Caveats() {}

    /** @param cutShort whether the point was interrupted, or ended before its warm-up did */
    static Set<Caveat> of(
            PointPlan plan, RequestLog log, Window window, Metrics metrics, int heldByCap, boolean cutShort) {
        Set<Caveat> caveats = EnumSet.noneOf(Caveat.class);
        int successes = metrics.requests(View.SUCCESSFUL);
        int errors = metrics.requests(View.ERRORED);
        if (errors > MAX_FAILED_SHARE * (successes + errors)) {
            caveats.add(Caveat.FAILURES);
        }
        if (log.evidence().rateLimited() > NEGLIGIBLE_SHARE * log.size()) {
            caveats.add(Caveat.RATE_LIMITED);
        }
        if (heldByCap > NEGLIGIBLE_SHARE * log.size()) {
            caveats.add(Caveat.CLIENT_LIMITED);
        }
        if (metrics.goodput() != null
                && metrics.goodput().attainment() < plan.objectives().minAttainment()) {
            caveats.add(Caveat.LOW_ATTAINMENT);
        }
        boolean tooFewReplies =
                plan.load() instanceof Load.Closed && successes + errors < metrics.requests(View.INCOMPLETE);
        if (cutShort || tooFewReplies || successes + errors == 0) {
            caveats.add(Caveat.TOO_SHORT);
        }
        if (plan.load() instanceof Load.Rate || plan.load() instanceof Load.Replay) {
            // A server that served the whole rate fell behind only a rush above it.
            boolean served = plan.load() instanceof Load.Rate rate && metrics.servedRate() > rate.requestsPerSecond();
            Stability.judge(log, plan.timing().rampUpSeconds())
                    .map(caveat -> served ? Caveat.TOO_SHORT : caveat)
                    .ifPresent(caveats::add);
            if (!Collections.disjoint(caveats, NOT_SUSTAINED) && isFilling(log, window, metrics)) {
                caveats.add(Caveat.STILL_FILLING);
            }
        }
        return caveats;
    }

    /** Whether much of what the server fell short by went into a growing batch, and not into its queue. */
    private static boolean isFilling(RequestLog log, Window window, Metrics metrics) {
        double served = metrics.servedRate() * window.seconds();
        double shortfall = metrics.arrivalRate() * window.seconds() - served;
        return shortfall > Math.sqrt(served) / 2
                && window.count(log, Field.FIRST_TOKEN_SECONDS) - served > FILLING_SHARE * shortfall;
    }
}
