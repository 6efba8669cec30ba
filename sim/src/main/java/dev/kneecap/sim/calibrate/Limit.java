package dev.kneecap.sim.calibrate;

import dev.kneecap.analysis.Keyed;
import dev.kneecap.sim.batch.ServerSpec;

/** A limit of the scheduler that a fit may have to find. */
public enum Limit implements Keyed {
    MAX_NUM_SEQS,
    MAX_NUM_BATCHED_TOKENS;

    public int of(ServerSpec server) {
        return switch (this) {
            case MAX_NUM_SEQS -> server.batching().maxNumSeqs();
            case MAX_NUM_BATCHED_TOKENS -> server.batching().maxNumBatchedTokens();
        };
    }
}
