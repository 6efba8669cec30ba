package dev.kneecap.sim.plan;

import dev.kneecap.analysis.plan.Candidate;
import dev.kneecap.analysis.plan.Demand;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.calibrate.Calibration;
import dev.kneecap.sim.catalogue.Catalogue;
import dev.kneecap.sim.cost.Placement;
import org.jspecify.annotations.Nullable;

/**
 * All that is needed to judge any candidate, as plain data that can be sent to another machine. Every candidate gets
 * the same seed, and so the same requests at the same relative times.
 *
 * @param server the settings that candidates share
 */
public record Question(
        ServerSpec server, @Nullable Calibration calibration, Workload workload, Demand demand, long seed) {
    public Question at(double requestsPerSecond) {
        return new Question(server, calibration, workload, demand.at(requestsPerSecond), seed);
    }

    public ServerSpec serverFor(Candidate candidate) {
        Placement base = server.placement();
        return server.on(new Placement(
                        base.model(), Catalogue.gpu(candidate.gpu()), candidate.tp(), base.dtype(), base.kvDtype()))
                .withLimits(candidate.maxNumSeqs(), candidate.maxNumBatchedTokens());
    }
}
