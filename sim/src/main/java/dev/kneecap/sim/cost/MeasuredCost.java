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
 * @param turns null unless the layer took turns with another build's
 */
public record MeasuredCost(
        Model model,
        LayerTable layer,
        String source,
        @Nullable Ceilings ceilings,
        @Nullable Turns turns) implements StepCost {
    /** Its table has the layer's own times, with only the errors that the partner does not share. */
    public record Turns(String partnerFingerprint, LayerTable beside) {}

    /** For sequences of this mean context. */
    public TimingNoise noise(double context) {
        return new TimingNoise(
                layer.fingerprint(),
                error(layer, context),
                ceilings,
                turns == null ? null : new TimingNoise.Partner(turns.partnerFingerprint, error(turns.beside, context)));
    }

    /** Their prompts start with no context. */
    private static double error(LayerTable table, double context) {
        return Math.max(table.error(0), table.error(context));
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
