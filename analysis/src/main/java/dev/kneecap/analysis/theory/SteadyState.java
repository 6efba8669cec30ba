package dev.kneecap.analysis.theory;

import dev.kneecap.analysis.BadInputException;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;

/**
 * A queue's long-run means.
 *
 * @param latencySeconds from arrival to departure, of the jobs that are served; infinite in overload
 * @param lostShare the share of arrivals that find the system full
 */
public record SteadyState(double jobsPerSecond, double latencySeconds, double lostShare) {
    /** The longest chain of states that is summed; a larger capacity is as good as none. */
    private static final int MAX_STATES = 10_000_000;

    /** Poisson arrivals: M/M/c, M/M/c/K and M/G/1. */
    public static SteadyState open(QueueModel queue, double arrivalRate) {
        boolean exponential = queue.service() == QueueModel.Service.EXPONENTIAL;
        boolean unbounded = queue.capacity() == QueueModel.UNBOUNDED;
        BadInputException.require(
                exponential || (queue.servers() == 1 && unbounded),
                "service that is not exponential has a closed form only with one server and no capacity; drop exact=true to simulate it");
        if (!unbounded) {
            return birthAndDeath(queue, queue.capacity(), _ -> arrivalRate);
        }
        double peakRate = queue.servers() * queue.serviceRate();
        if (arrivalRate >= peakRate) {
            return new SteadyState(peakRate, Double.POSITIVE_INFINITY, 0);
        }
        // With one server Erlang's C is the utilisation, and the last factor makes this Pollaczek and Khinchine's
        // formula.
        double wait = erlangC(queue.servers(), arrivalRate / queue.serviceRate())
                / (peakRate - arrivalRate)
                * (1 + queue.cv() * queue.cv())
                / 2;
        return new SteadyState(arrivalRate, wait + 1 / queue.serviceRate(), 0);
    }

    /** A fixed number of users, each of whom thinks between jobs. */
    public static SteadyState closed(QueueModel queue, int users) {
        BadInputException.require(
                users <= queue.capacity(),
                "there is no closed form for more users than the queue's capacity; use a poisson profile, or drop exact=true");
        if (queue.thinkSeconds() == 0) {
            double rate = Math.min(users, queue.servers()) * queue.serviceRate();
            return new SteadyState(rate, users / rate, 0);
        }
        BadInputException.require(
                queue.service() == QueueModel.Service.EXPONENTIAL,
                "a closed loop with think time has a closed form only for exponential service; drop exact=true to simulate it");
        return birthAndDeath(queue, users, jobs -> (users - jobs) / queue.thinkSeconds());
    }

    /** The chance that an arrival has to wait, by the recurrence for Erlang's B, which cannot overflow. */
    private static double erlangC(int servers, double offeredLoad) {
        double blocking = 1;
        for (int server = 1; server <= servers; server++) {
            blocking = offeredLoad * blocking / (server + offeredLoad * blocking);
        }
        return blocking / (1 - offeredLoad / servers * (1 - blocking));
    }

    private static SteadyState birthAndDeath(QueueModel queue, int maxJobs, IntToDoubleFunction arrivalRate) {
        BadInputException.require(
                maxJobs <= MAX_STATES, "a closed form is worked out for at most %,d jobs".formatted(MAX_STATES));
        // Each state's weight is a long product, so it is built in logarithms.
        double[] logWeights = new double[maxJobs + 1];
        for (int jobs = 1; jobs <= maxJobs; jobs++) {
            logWeights[jobs] =
                    logWeights[jobs - 1] + Math.log(arrivalRate.applyAsDouble(jobs - 1) / departureRate(queue, jobs));
        }
        double largest = Arrays.stream(logWeights).max().orElseThrow();
        double total = 0;
        double inSystem = 0;
        double served = 0;
        double offered = 0;
        for (int jobs = 0; jobs <= maxJobs; jobs++) {
            double weight = Math.exp(logWeights[jobs] - largest);
            total += weight;
            inSystem += weight * jobs;
            served += weight * departureRate(queue, jobs);
            offered += weight * arrivalRate.applyAsDouble(jobs);
        }
        return new SteadyState(served / total, inSystem / served, Math.max(0, 1 - served / offered));
    }

    private static double departureRate(QueueModel queue, int jobs) {
        return Math.min(jobs, queue.servers()) * queue.serviceRate();
    }
}
