package dev.kneecap.jmh.commands;

import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.engine.run.Run;
import dev.kneecap.engine.run.RunListener;
import dev.kneecap.engine.spec.RunSpec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes input files of any size, at random. */
record Samples(Path folder) {
    Path sweeps(int curves) {
        var random = new SplittableRandom(curves);
        return write(
                "sweeps-" + curves + ".csv",
                "sweep,axis,load,output_tokens_per_s,ttft_ms,tpot_ms",
                IntStream.range(0, curves).boxed().flatMap(curve -> {
                    double corner = random.nextDouble(8, 70);
                    return IntStream.of(1, 2, 4, 8, 12, 16, 24, 32, 48, 64, 128, 256)
                            .mapToObj(streams -> {
                                double throughput = 50 * Math.min(streams, corner) * random.nextDouble(0.97, 1.03);
                                return "s" + curve + ",concurrency," + streams + "," + throughput + ","
                                        + (40 + 30 * Math.max(0, streams - corner)) + ","
                                        + 20 * random.nextDouble(0.97, 1.03);
                            });
                }));
    }

    /** A server whose steps slow down as its batch grows. */
    Path batchedSweep(int points) {
        return write(
                "batched-" + points + ".csv",
                "axis,load,output_tokens_per_s,tpot_ms",
                IntStream.rangeClosed(1, points)
                        .map(i -> 180 * i / points)
                        .mapToObj(streams -> "concurrency," + streams + "," + 980 * streams / (8 + 0.07 * streams) + ","
                                + (8 + 0.07 * streams)));
    }

    Path trace(int requests) {
        var random = new SplittableRandom(requests);
        return write(
                "trace-" + requests + ".csv",
                "timestamp,input_length,output_length",
                IntStream.range(0, requests)
                        .mapToObj(i -> i / 16.0 + "," + random.nextInt(10, 1500) + "," + random.nextInt(1, 400)));
    }

    /** One of Kneecap's reports, with a record of each request. */
    Path report(int requests) {
        Path file = folder.resolve("report-" + requests + ".json");
        if (!Files.exists(file)) {
            var _ = Run.execute(
                    RunSpec.of(new RunOptions()
                            .profile("kind=concurrent,streams=1,8,32,128,512")
                            .constraint("kind=max_requests,count=" + requests / 5)
                            .set("metrics", "sample_size=all", "kind")
                            .output(file.toString())),
                    RunListener.NONE);
        }
        return file;
    }

    private Path write(String name, String header, Stream<String> rows) {
        try {
            return Files.write(
                    folder.resolve(name), Stream.concat(Stream.of(header), rows).toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
