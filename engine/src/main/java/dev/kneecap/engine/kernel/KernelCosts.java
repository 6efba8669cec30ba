package dev.kneecap.engine.kernel;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.analysis.kernel.KernelResults;
import dev.kneecap.analysis.kernel.KernelTiming;
import dev.kneecap.formats.kernel.JmhFile;
import dev.kneecap.reports.words.Words;
import dev.kneecap.sim.catalogue.Catalogue;
import dev.kneecap.sim.catalogue.Model;
import dev.kneecap.sim.cost.LayerTable;
import dev.kneecap.sim.cost.MeasuredCost;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.math3.distribution.NormalDistribution;
import org.apache.commons.math3.distribution.TDistribution;
import org.jspecify.annotations.Nullable;

/** Turns the layer timings in a kernel result into the simulator's step cost. */
public final class KernelCosts {
    private static final double UPPER_END = 0.995;

    private KernelCosts() {}

    public static MeasuredCost read(Path file, Model model) {
        KernelResults results = JmhFile.read(file);
        return BadInputException.at(file.toString(), () -> of(results, model));
    }

    /** The model whose layer the file times: the only one in the catalogue that fits, or else the default. */
    public static String modelOf(Path file) {
        List<String> models = timedModels(JmhFile.read(file));
        return models.size() == 1 ? models.getFirst() : Catalogue.DEFAULT_MODEL;
    }

    private static List<String> timedModels(KernelResults results) {
        return Catalogue.modelNames().stream()
                .filter(name -> layers(results).anyMatch(row -> isLayerOf(Catalogue.model(name), row.work())))
                .toList();
    }

    private static Stream<KernelTiming> layers(KernelResults results) {
        return results.rows().stream()
                .filter(row -> row.isOurs() && row.work().kernel().equals(KernelCase.LAYER));
    }

    private static String whatItTimes(KernelResults results) {
        List<String> models = timedModels(results);
        if (!models.isEmpty()) {
            return "its layer fits "
                    + models.stream().map(name -> "model=" + name).collect(Collectors.joining(" or "));
        }
        return layers(results)
                .findFirst()
                .map(row -> "its layer has " + Words.printable(row.work().shapeText())
                        + ", so give model= a config.json with those sizes")
                .orElse("it times no layer");
    }

    /** Widened for the few samples behind it, so that it can be used as a known error in a 99% interval. */
    private static double error(double variance, long degrees) {
        if (degrees == 0) {
            return Double.POSITIVE_INFINITY;
        }
        return Math.sqrt(variance)
                * new TDistribution(null, (double) degrees).inverseCumulativeProbability(UPPER_END)
                / new NormalDistribution(null, 0, 1).inverseCumulativeProbability(UPPER_END);
    }

    /** A comparison with a like run has that run's samples too. */
    private static double errorAlone(KernelTiming row) {
        return error(row.noise().variance(), 2 * row.noise().degrees());
    }

    /** Each of the two bears half of their ratio's variance. */
    private static double errorBesidePartner(KernelTiming row) {
        return error(
                row.noiseBesidePartner().variance() / 2,
                row.noiseBesidePartner().degrees());
    }

    private static LayerTable table(List<KernelTiming> rows, ToDoubleFunction<KernelTiming> error) {
        return new LayerTable(rows.stream()
                .map(row -> new LayerTable.Timing(
                        row.work().batch(), row.work().context(), row.timeMs() / 1e3, error.applyAsDouble(row)))
                .toList());
    }

    private static MeasuredCost.@Nullable Turns turns(List<KernelTiming> rows) {
        if (rows.stream().anyMatch(row -> row.partnerMsByFork().isEmpty())) {
            return null;
        }
        return new MeasuredCost.Turns(
                LayerTable.fingerprint(rows.stream().mapToDouble(row -> row.partnerTimeMs() / 1e3)),
                table(rows, KernelCosts::errorBesidePartner));
    }

    private static MeasuredCost of(KernelResults results, Model model) {
        Map<KernelCase, List<KernelTiming>> sweeps = layers(results)
                .filter(row -> isLayerOf(model, row.work()))
                .collect(Collectors.groupingBy(row -> row.work().at(1, 0), LinkedHashMap::new, Collectors.toList()));
        if (sweeps.isEmpty()) {
            throw new BadInputException("it has no timing of a layer of " + model.name() + ": " + whatItTimes(results)
                    + ". To time one, run 'kneecap kernels --kernel layer --model " + model.name() + "'");
        }
        BadInputException.require(
                sweeps.size() == 1,
                sweeps.keySet().stream()
                        .map(work -> Words.printable(work.sweepName()))
                        .collect(Collectors.joining(
                                "; ",
                                "it times more than one kind of layer (",
                                "); time one format and one thread count")));
        KernelCase work = sweeps.keySet().iterator().next();
        List<KernelTiming> rows = Objects.requireNonNull(sweeps.get(work));
        return new MeasuredCost(
                model,
                table(rows, KernelCosts::errorAlone),
                Words.printable(work.device() + " " + work.sweepName()),
                results.ceilings(work).orElse(null),
                turns(rows));
    }

    /** The sizes that a layer's shape is given by, apart from the KV block size. */
    public static Map<String, Integer> sizes(Model model) {
        return Map.of(
                "hidden", model.hiddenSize(),
                "ffn", model.feedForwardSize(),
                "heads", model.heads(),
                "kv_heads", model.kvHeads(),
                "head_size", model.headSize());
    }

    private static boolean isLayerOf(Model model, KernelCase work) {
        return work.shape().entrySet().containsAll(sizes(model).entrySet());
    }
}
