package dev.kneecap.analysis.theory;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.Keyed;

/**
 * Identical servers behind one first-come, first-served queue.
 *
 * @param serviceRate jobs a second that one busy server completes
 * @param cv the service time's standard deviation over its mean
 * @param capacity the most jobs in the system, those in service included; an arrival beyond it is turned away
 * @param thinkSeconds in a closed loop, the mean of a user's exponential pause between jobs
 */
public record QueueModel(
        int servers, double serviceRate, Service service, double cv, int capacity, double thinkSeconds) {
    public static final int UNBOUNDED = Integer.MAX_VALUE;

    /** The shape of the service time's distribution. */
    public enum Service implements Keyed {
        EXPONENTIAL,
        DETERMINISTIC,
        GAMMA,
        LOGNORMAL
    }

    public QueueModel {
        BadInputException.require(
                capacity >= servers, "capacity counts the jobs in service, so it cannot be below servers");
        BadInputException.require(
                switch (service) {
                    case EXPONENTIAL -> cv == 1;
                    case DETERMINISTIC -> cv == 0;
                    case GAMMA, LOGNORMAL -> cv > 0;
                },
                "cv is fixed for exponential (1) and deterministic (0) service, and above 0 for gamma and lognormal");
    }

    /** M/M/c. */
    public static QueueModel exponential(int servers, double serviceRate) {
        return new QueueModel(servers, serviceRate, Service.EXPONENTIAL, 1, UNBOUNDED, 0);
    }
}
