package dev.kneecap.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.plan.Demand;
import dev.kneecap.analysis.workload.Content;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.analysis.workload.Trace;
import dev.kneecap.cli.Kneecap;
import dev.kneecap.engine.jobs.JobRunner;
import dev.kneecap.engine.jobs.Jobs;
import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.calibrate.Calibration;
import dev.kneecap.sim.calibrate.Hypothesis;
import dev.kneecap.sim.calibrate.Limit;
import dev.kneecap.sim.calibrate.Support;
import dev.kneecap.sim.cost.Term;
import dev.kneecap.sim.cost.Terms;
import dev.kneecap.sim.plan.Question;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On a real cluster in small: two executors, each a process of its own, on loopback. */
class SparkRunnerTest {
    private static SparkRunner spark;

    @TempDir
    Path folder;

    @BeforeAll
    static void start() throws IOException {
        Files.createDirectories(Path.of(System.getenv("SPARK_HOME"), "jars"));
        spark = new SparkRunner(new SparkConf()
                .setMaster("local-cluster[2,1,1024]")
                .set("spark.driver.host", "127.0.0.1")
                .set("spark.driver.bindAddress", "127.0.0.1")
                .set("spark.ui.enabled", "false")
                .set("spark.log.level", "OFF")
                .set("spark.master.rest.enabled", "false")
                .set("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
                .set("spark.executor.extraClassPath", System.getProperty("java.class.path")));
    }

    @AfterAll
    static void stop() {
        spark.close();
    }

    private String result(JobRunner runner, String line) throws IOException {
        Path file = folder.resolve("result.json");
        Files.deleteIfExists(file);
        assertThat(Kneecap.execute(
                        runner,
                        Stream.concat(Stream.of(line.split(" ")), Stream.of("--output", file.toString()))
                                .toArray(String[]::new)))
                .isZero();
        return Files.readString(file);
    }

    @Test
    void aPlanEqualsTheLocalOne() throws IOException {
        String plan =
                "plan --backend model=qwen3-30b-a3b,routing=prefix_aware --demand 20 --slo ttft_p95=1s --price h100=2,l40s=1 --tp 1"
                        + " --max-num-seqs 32 --max-num-batched-tokens 512,4096 --data prompt_tokens=300,output_tokens=50,output_tokens_stdev=20,prefix_tokens=500,prefix_count=9";
        assertThat(result(spark, plan)).contains("vllm serve", "does not fit").isEqualTo(result(JobRunner.LOCAL, plan));
    }

    @Test
    void aValidationEqualsTheLocalOne() throws IOException {
        assertThat(result(spark, "validate --trials 1"))
                .contains("simulated")
                .isEqualTo(result(JobRunner.LOCAL, "validate --trials 1"));
    }

    @Test
    void aTraceTravelsWhole() {
        var turn = new Request.Turn(0.1, Request.of(9, 2));
        var trace = new Trace(List.of(
                new Request(5, 2, 1 / 3.0, new Content.HashedBlocks(List.of(1L, Long.MAX_VALUE), 4), turn)));
        ServerSpec server = ServerSpec.of("gemma-2-9b", "a100");
        var question = new Question(
                server,
                new Calibration(
                        server.placement(),
                        server.engine(),
                        true,
                        new Support(1, 8, 5, 2),
                        List.of(),
                        List.of(new Hypothesis(new Terms(Map.of(Term.STEP, 1.1)), Map.of(Limit.MAX_NUM_SEQS, 8)))),
                trace,
                new Demand(1, 2, 0, List.of(Slo.parse("ttft=1s")), Latency.DEFAULT),
                1);
        assertThat(JobJson.read(JobJson.write(question), Question.class)).isEqualTo(question);
    }

    /** Each job gives the number of its task. */
    record TaskNumbers(int count) implements Jobs<Integer> {
        @Override
        public Integer run(int index) {
            return TaskContext.getPartitionId();
        }

        @Override
        public Class<Integer> resultType() {
            return Integer.class;
        }
    }

    @Test
    void aListIsSplitForExecutorsThatHaveYetToJoin() {
        assertThat(spark.run(new TaskNumbers(40))).hasSize(40).doesNotHaveDuplicates();
    }

    /** The first time that its sixth job runs, it ends the executor. */
    record Fatal(String mark) implements Jobs<Integer> {
        @Override
        public int count() {
            return 12;
        }

        @Override
        public Integer run(int index) {
            if (index == 5 && new File(mark).mkdir()) {
                Runtime.getRuntime().halt(1);
            }
            return index;
        }

        @Override
        public Class<Integer> resultType() {
            return Integer.class;
        }
    }

    @Test
    void aLostExecutorLosesNoResult() {
        Path mark = folder.resolve("died");
        assertThat(spark.run(new Fatal(mark.toString())))
                .isEqualTo(IntStream.range(0, 12).boxed().toList());
        assertThat(mark).exists();
    }
}
