package dev.kneecap.analysis.plan;

import dev.kneecap.analysis.Keyed;
import dev.kneecap.analysis.curve.Slo;
import java.util.List;

/**
 * The most that a deployment holds, and what stops it there.
 *
 * @param broken the promises that break first; empty if it simply cannot keep up
 */
public record Ceiling(double requestsPerSecond, List<Slo> broken, Limit limit) {
    public enum Limit implements Keyed {
        BATCH_CAP("the batch is at max_num_seqs"),
        KV_POOL("the KV pool is full"),
        STEP_TIME("steps take too long: the GPU's speed is the limit");

        private final String description;

        Limit(String description) {
            this.description = description;
        }

        public String description() {
            return description;
        }
    }
}
