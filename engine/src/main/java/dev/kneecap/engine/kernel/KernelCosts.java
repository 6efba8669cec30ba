package dev.kneecap.engine.kernel;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.analysis.kernel.KernelResults;
import dev.kneecap.formats.kernel.JmhFile;
import dev.kneecap.reports.words.Words;
import dev.kneecap.sim.catalogue.Model;
import dev.kneecap.sim.cost.LayerTable;
import dev.kneecap.sim.cost.MeasuredCost;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** Turns the layer timings in a kernel result into the simulator's step cost. */
public final class KernelCosts {
    private KernelCosts() {}

    public static MeasuredCost read(Path file, Model model) {
        KernelResults results = JmhFile.read(file);
        return BadInputException.at(file.toString(), () -> of(results, model));
    }

    private static MeasuredCost of(KernelResults results, Model model) {
        Map<KernelCase, List<LayerTable.Timing>> sweeps = results.rows().stream()
                .filter(row ->
                        row.isOurs() && row.work().kernel().equals(KernelCase.LAYER) && isLayerOf(model, row.work()))
                .collect(Collectors.groupingBy(
                        row -> row.work().at(1, 0),
                        LinkedHashMap::new,
                        Collectors.mapping(
                                row -> new LayerTable.Timing(
                                        row.work().batch(), row.work().context(), row.timeMs() / 1e3),
                                Collectors.toList())));
        BadInputException.require(
                !sweeps.isEmpty(),
                "it has no timing of a layer of " + model.name()
                        + "; give the simulator the model that was timed, or run 'kneecap kernels --kernel layer --model "
                        + model.name() + "'");
        BadInputException.require(
                sweeps.size() == 1,
                sweeps.keySet().stream()
                        .map(work -> Words.printable(work.sweepName()))
                        .collect(Collectors.joining(
                                "; ",
                                "it times more than one kind of layer (",
                                "); time one format and one thread count")));
        KernelCase work = sweeps.keySet().iterator().next();
        return new MeasuredCost(
                model,
                new LayerTable(Objects.requireNonNull(sweeps.get(work))),
                Words.printable(work.device() + " " + work.sweepName()));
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
