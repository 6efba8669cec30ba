package dev.kneecap.sim.cost;

import dev.kneecap.analysis.kernel.Ceilings;
import dev.kneecap.analysis.result.TimingNoise;
import dev.kneecap.sim.catalogue.Model;
import org.jspecify.annotations.Nullable;

/**
 * Step time from timings of one of the model's layers. What was not timed is priced as those kernels would run it: a
 * prompt token as one more row of the batch, and the output head as products of its size. Nothing is added for an
 * engine's own work.
 *
 * @param source says what was timed
 * @param ceilings of the machine that it was timed on, if they were measured
 */
public record MeasuredCost(
        Model model,
        LayerTable layer,
        String source,
        @Nullable Ceilings ceilings) implements StepCost {
    /** For sequences of this mean context, and for their prompts, which start with none. */
    public TimingNoise noise(double context) {
        return new TimingNoise(layer.fingerprint(), Math.max(layer.error(0), layer.error(context)), ceilings);
    }

    @Override
    public double seconds(Step step) {
        double headInLayers = model.headParameters() / (model.layerParameters() / model.layers());
        return model.layers() * layer.batchSeconds(step.decodes() + step.prefillTokens())
                + headInLayers * layer.batchSeconds(step.decodes() + step.prefillsCompleted())
                + (step.decodeContextTokens() + step.prefillPairs()) * secondsPerContextToken(step.decodes());
    }

    @Override
    public double secondsPerContextToken(int decodes) {
        return model.layers() * layer.secondsPerContextToken();
    }
}
