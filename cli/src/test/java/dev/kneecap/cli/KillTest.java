package dev.kneecap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.engine.spec.SimBackend;
import dev.kneecap.load.serve.SimulatedEndpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class KillTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aKilledRunLeavesEveryPointThatItHadAnnounced(int seed, @TempDir Path folder)
            throws IOException, InterruptedException {
        try (var server =
                SimulatedEndpoint.start(SimBackend.parse("model=llama-3.2-1b").deployment(), "127.0.0.1", 0)) {
            String streams =
                    IntStream.rangeClosed(1, 150).mapToObj(String::valueOf).collect(Collectors.joining(","));
            Process run = Subprocess.start(
                    folder,
                    "run --backend target=http://127.0.0.1:" + server.port()
                            + " --data prompt_tokens=8,output_tokens=4 --constraint kind=max_requests,count=8 --output a.json --output a.csv --profile kind=concurrent,streams="
                            + streams);
            try {
                while (run.isAlive() && announced(folder) < 2) {
                    Thread.sleep(10);
                }
                Thread.sleep(new SplittableRandom(seed).nextInt(600));
            } finally {
                run.destroyForcibly().waitFor();
            }
        }
        for (String file : List.of("a.json", "a.csv")) {
            // The kill may fall between a point's line and its saving.
            assertThat((long) Invocation.of("analyze", folder.resolve(file), "--json")
                            .curves()
                            .at("/0/points")
                            .size())
                    .isGreaterThanOrEqualTo(Math.max(1, announced(folder) - 1));
        }
    }

    private static long announced(Path folder) throws IOException {
        return Files.readAllLines(folder.resolve("log")).stream()
                .filter(line -> line.startsWith("Point "))
                .count();
    }
}
