package dev.kneecap.analysis.point;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.stop.Limits;

/** When a point's window opens and closes, in seconds and in requests ended. Where both are set, the narrower wins. */
record WindowEdges(double openSeconds, int openEnded, double closeSeconds, int closeEnded) {
    boolean countReplies() {
        return openEnded > 0 || closeEnded < Integer.MAX_VALUE;
    }

    static WindowEdges of(PointPlan plan) {
        Limits limits = Limits.of(plan.constraints());
        int requests = plan.requestLimit();
        var whole = new Phase.Extent(
                Double.isFinite(limits.seconds()) ? limits.seconds() : 0, requests < Integer.MAX_VALUE ? requests : 0);
        Phase.Extent warmUp = plan.timing().warmUp().in(whole);
        Phase.Extent coolDown = plan.timing().coolDown().in(whole);
        BadInputException.require(
                warmUp.seconds() + coolDown.seconds() < limits.seconds()
                        && (long) warmUp.requests() + coolDown.requests() < requests,
                "the warm-up and cool-down are part of the point, and leave nothing of it to measure");
        return new WindowEdges(
                warmUp.seconds(),
                warmUp.requests(),
                coolDown.seconds() > 0 ? limits.seconds() - coolDown.seconds() : Double.POSITIVE_INFINITY,
                coolDown.requests() > 0 ? requests - coolDown.requests() : Integer.MAX_VALUE);
    }
}
