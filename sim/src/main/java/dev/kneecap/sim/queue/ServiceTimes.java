package dev.kneecap.sim.queue;

import dev.kneecap.analysis.random.Randomness;
import dev.kneecap.analysis.theory.QueueModel;
import java.util.function.DoubleSupplier;
import umontreal.ssj.randvar.GammaAcceptanceRejectionGen;
import umontreal.ssj.randvar.LognormalGen;
import umontreal.ssj.rng.RandomStream;

/** Draws a queue's service times, in seconds. */
final class ServiceTimes {
    private ServiceTimes() {}

    static DoubleSupplier of(QueueModel queue, long seed) {
        RandomStream random = Randomness.SERVICE_TIMES.stream(seed);
        double mean = 1 / queue.serviceRate();
        double variability = queue.cv() * queue.cv();
        return switch (queue.service()) {
            case EXPONENTIAL -> {
                DoubleSupplier unit = Randomness.SERVICE_TIMES.exponentials(seed);
                yield () -> mean * unit.getAsDouble();
            }
            case DETERMINISTIC -> () -> mean;
            case GAMMA ->
                new GammaAcceptanceRejectionGen(random, 1 / variability, 1 / (variability * mean))::nextDouble;
            case LOGNORMAL -> {
                double logVariance = Math.log1p(variability);
                yield new LognormalGen(random, Math.log(mean) - logVariance / 2, Math.sqrt(logVariance))::nextDouble;
            }
        };
    }
}
