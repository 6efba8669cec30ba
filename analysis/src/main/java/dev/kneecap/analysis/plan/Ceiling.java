package dev.kneecap.analysis.plan;

import dev.kneecap.analysis.Keyed;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.knee.Interval;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The most that a deployment holds, and what stops it there.
 *
 * @param requestsPerSecond the estimate
 * @param interval what the calibration's measurements leave open; null if they are of another server, or if there are none
 * @param broken the promises that break first; empty if it simply cannot work off a backlog
 * @param outside why the calibration's data does not support this rate; empty if it does, or if there is none
 */
public record Ceiling(
        double requestsPerSecond, @Nullable Interval interval, List<Slo> broken, Limit limit, List<String> outside) {
    /** The rate to rely on: the low end of the interval, where there is one. */
    public double surely() {
        return interval == null ? requestsPerSecond : interval.low();
    }

    public enum Limit implements Keyed {
        BATCH_CAP("the batch is at max_num_seqs"),
        KV_POOL("the KV pool is full"),
        STEP_TIME("steps take too long: the hardware's speed is the limit"),
        /** The rate is then only a lower bound. */
        MEASUREMENTS("no measured point was heavy enough to show what it does");

        private final String description;

        Limit(String description) {
            this.description = description;
        }

        public String description() {
            return description;
        }
    }
}
