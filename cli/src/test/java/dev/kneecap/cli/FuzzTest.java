package dev.kneecap.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever a file or an option holds, a command gives an answer or a reason, and never an internal error. */
@Timeout(300)
class FuzzTest {
    private static final int TRIES = Integer.getInteger("kneecap.fuzzTries", 25);
    private static final long SEED = Long.getLong("kneecap.fuzzSeed", 1);
    private static final String SWEEP = """
        sweep,axis,load,output_tokens_per_s,ttft_ms,tpot_ms,output_tokens
        a,rate,1,100,40,10,100
        a,rate,2,200,42,11,100
        a,rate,4,390,60,13,100
        a,rate,8,400,900,14,100
        a,rate,16,401,4000,14,100
        b,concurrency,1,90,40,10,100
        b,concurrency,4,300,50,12,100
        b,concurrency,16,310,800,14,100
        b,concurrency,64,305,3000,14,100
        """;
    private static final String CSV_TRACE = """
        TIMESTAMP,ContextTokens,GeneratedTokens
        2024-03-01 10:00:00.5,300,20
        2024-03-01 10:00:01.25,100,7
        2024-03-01 10:00:04,900,55
        """;
    private static final String JSON_TRACE = """
        {"timestamp": 0, "input_length": 700, "output_length": 5, "hash_ids": [0, 1]}
        {"timestamp": 900, "input_length": 600, "output_length": 9, "hash_ids": [0, 2]}
        """;

    @TempDir
    Path folder;

    private final SplittableRandom random = new SplittableRandom(SEED);

    private static void assertClean(Invocation run, String input) {
        String shown = input.substring(0, Math.min(600, input.length())) + "\n" + run.err();
        assertThat(run.status() == 0
                        || run.status() == Kneecap.BAD_INPUT
                        || run.err().contains("every request failed"))
                .as(shown)
                .isTrue();
        assertThat(run.err()).as(shown).doesNotContain("Exception", "java.");
        assertThat(run.out()).as(shown).doesNotContainPattern("[ (]NaN[ ,)]");
    }

    private void analyzeDamaged(String name, String text) throws IOException {
        for (int i = 0; i < TRIES; i++) {
            String damaged = Damage.of(text, random);
            Path file = Files.writeString(folder.resolve(name), damaged);
            assertClean(
                    Invocation.of(
                            "analyze",
                            file,
                            "--slo",
                            "ttft=500ms",
                            "--output",
                            folder.resolve("out.json"),
                            "--output",
                            folder.resolve("out.html")),
                    name + ": " + damaged);
        }
    }

    @Test
    void tables() throws IOException {
        for (int round = 0; round < 4; round++) {
            analyzeDamaged("sweep.csv", SWEEP);
        }
    }

    @Test
    void ourOwnReports() throws IOException {
        Invocation.in(
                folder,
                "run --profile kind=poisson,rate=5,20,50,90 --constraint kind=max_requests,count=200 --metrics sample_size=0 --output a.json");
        analyzeDamaged("report.json", Files.readString(folder.resolve("a.json")));
    }

    @Test
    void otherToolsResults() throws IOException {
        String data = System.getProperty("kneecap.fieldData", "");
        assumeTrue(!data.isBlank(), "no field data");
        try (Stream<Path> files = Files.walk(Path.of(data, "results"))) {
            for (Path file : files.filter(
                            each -> Files.isRegularFile(each) && each.toFile().length() < 200_000)
                    .sorted()
                    .toList()) {
                analyzeDamaged(file.getFileName().toString(), Files.readString(file));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {CSV_TRACE, JSON_TRACE})
    void traces(String trace) throws IOException {
        for (int i = 0; i < 4 * TRIES; i++) {
            String damaged = Damage.of(trace, random);
            Path file = Files.writeString(folder.resolve("trace"), damaged);
            assertClean(
                    Invocation.in(folder, "run --output console --profile replay --data kind=trace,path=" + file),
                    damaged);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "run --backend kind=sim,tp=2,kv_blocks=900,watermark=0.01,max_num_seqs=8,max_num_batched_tokens=512,block_size=16 --profile kind=concurrent,streams=4 --constraint kind=max_requests,count=30",
                "run --backend kind=queue,servers=2,service_rate=10,capacity=9,service=gamma,cv=2 --profile kind=poisson,rate=5,burstiness=2,warmup=0.1,rampup_duration=1 --constraint kind=max_requests,count=50 --seed 3",
                "run --data prompt_tokens=50,prompt_tokens_stdev=5,prompt_tokens_max=70,output_tokens=9,turns=2,delay=1,prefix_tokens=8,prefix_count=2 --profile kind=burst,requests=9",
                "run --dry-run --profile kind=auto,precision=0.1,max_points=5,start=2,max_load=50,max_point_requests=99 --slo ttft=2s --max-total-seconds 9 --max-total-tokens 9000",
                "run --dry-run --profile kind=knee,min_streams=1,max_streams=50,count=5,adaptive=true,max_step=3 --constraint kind=over_saturation,min_seconds=5,confidence=0.9",
                "benchmark --dry-run --backend kind=sim --auto-tune --lower-bound 2 --upper-bound 64 --max-points 4 --sla-avg-ttft-ms 90 --warmup 0.1 --max-error-rate 0.5",
            })
    void options(String line) {
        for (int i = 0; i < 2 * TRIES; i++) {
            String damaged = Damage.withOddNumbers(line, random);
            assertClean(Invocation.in(folder, damaged + (line.startsWith("run") ? " --output console" : "")), damaged);
        }
    }
}
