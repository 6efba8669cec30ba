package dev.kneecap.engine.kernel;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.kernel.KernelResults;
import dev.kneecap.analysis.kernel.KernelTiming;
import dev.kneecap.formats.kernel.JmhFile;
import dev.kneecap.formats.kernel.JmhPair;
import dev.kneecap.formats.out.AtomicFile;
import dev.kneecap.formats.out.FreeName;
import dev.kneecap.reports.chart.RooflineChart;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a kernel run is kept: JMH's JSON, and beside it the roofline chart and any other build's JSON. */
public record KernelFiles(Path json, Path chart, Path against) {
    /** With no path, a name that no earlier result has. */
    public static KernelFiles at(@Nullable Path json) {
        if (json != null) {
            String name = json.toString();
            BadInputException.require(name.endsWith(".json"), "--output must name a .json file, not '" + name + "'");
            return withStem(name.substring(0, name.lastIndexOf('.')));
        }
        return withStem(FreeName.first("kernels", stem -> withStem(stem).anyExists()));
    }

    private boolean anyExists() {
        return Stream.of(json, chart, against).anyMatch(Files::exists);
    }

    private static KernelFiles withStem(String stem) {
        return new KernelFiles(Path.of(stem + ".json"), Path.of(stem + ".png"), Path.of(stem + ".against.json"));
    }

    public void save(byte[] jmhJson) {
        AtomicFile.write(json, out -> out.write(jmhJson));
    }

    /** For two builds that took turns. */
    public void savePair(byte[] jmhJson) {
        save(JmhPair.own(jmhJson));
        AtomicFile.write(against, out -> out.write(JmhPair.against(jmhJson)));
    }

    /** Adds a baseline's row to what was saved. */
    public void addGpuRow(KernelTiming row) {
        try {
            save(JmhFile.withGpuRow(Files.readAllBytes(json), row));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public KernelResults read() {
        return JmhFile.read(json);
    }

    public void draw(KernelResults results) {
        AtomicFile.write(chart, out -> RooflineChart.writePng(results, out));
    }
}
