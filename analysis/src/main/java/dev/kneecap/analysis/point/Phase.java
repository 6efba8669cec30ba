package dev.kneecap.analysis.point;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.Keyed;

/**
 * A warm-up or cool-down, which is carved out of the point's duration or request count.
 *
 * @param fraction of the point; used if above zero
 * @param amount seconds or requests, as the mode decides
 */
public record Phase(double fraction, double amount, Mode mode) {
    public static final Phase NONE = new Phase(0, 0, Mode.PREFER_DURATION);

    public enum Mode implements Keyed {
        PREFER_DURATION,
        PREFER_REQUESTS,
        DURATION,
        REQUESTS,
        BOTH
    }

    /** A number below 1 is a fraction; any other is an amount. */
    public static Phase of(double number) {
        return number < 1 ? new Phase(number, 0, Mode.PREFER_DURATION) : new Phase(0, number, Mode.PREFER_DURATION);
    }

    public boolean isNone() {
        return fraction == 0 && amount == 0;
    }

    /** The phase's extent in a point of the given size; either part may be zero. */
    Extent in(Extent point) {
        boolean timed = point.seconds() > 0 && mode != Mode.REQUESTS;
        boolean counted = point.requests() > 0 && mode != Mode.DURATION;
        boolean bySeconds = timed && !(counted && mode == Mode.PREFER_REQUESTS);
        boolean byRequests = counted && !(timed && mode == Mode.PREFER_DURATION);
        BadInputException.require(
                isNone() || bySeconds || byRequests,
                "a warm-up or cool-down in mode " + mode.key() + " needs a "
                        + (mode == Mode.REQUESTS ? "max_requests" : "max_duration") + " constraint");
        return new Extent(bySeconds ? share(point.seconds()) : 0, byRequests ? (int) share(point.requests()) : 0);
    }

    private double share(double whole) {
        return fraction > 0 ? fraction * whole : amount;
    }

    /** A length in time and in requests; zero where it has none. */
    record Extent(double seconds, int requests) {}
}
