package dev.kneecap.jmh.kernels;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.jmh.kernels.ggml.Ggml;
import dev.kneecap.jmh.kernels.problem.Contender;
import dev.kneecap.jmh.kernels.problem.Kernel;
import dev.kneecap.jmh.kernels.problem.Problem;
import dev.kneecap.kernels.Team;
import dev.kneecap.sim.catalogue.Catalogue;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The ggml tests need {@code -Dkneecap.ggml=DIR}. */
class ProblemsTest {
    private static final Map<String, Integer> SMALL =
            Map.of("hidden", 64, "ffn", 96, "heads", 4, "kv_heads", 2, "head_size", 32, "vocabulary", 1500);

    static List<KernelCase> cases() {
        List<String> kernels = Stream.of(Kernel.values()).map(Kernel::key).toList();
        return new KernelSuite(
                        kernels,
                        "cpu",
                        Catalogue.model("llama-3.1-8b"),
                        SMALL,
                        List.of("bf16", "q8_0", "q4_0"),
                        List.of("f16"),
                        List.of(3),
                        List.of(600),
                        List.of(),
                        false)
                .cases().stream().filter(work -> !work.isCeiling()).toList();
    }

    @ParameterizedTest
    @MethodSource("cases")
    void everyCopyGivesTheReferencesResult(KernelCase work) {
        Problem problem = Problem.of(work);
        Rotation rotation = new Rotation(problem.kneecap(Team.SOLO, 2, Arena.ofAuto()), 2);
        rotation.verify(problem, work.batch(), Implementation.KNEECAP.tolerance);
        rotation.verify(problem, work.batch(), Implementation.KNEECAP.tolerance);
    }

    /** It also shows that ggml reads our Q8_0 and Q4_0 blocks, and turns RoPE's pairs, as we do. */
    @ParameterizedTest
    @MethodSource("cases")
    void everyPathOfGgmlGivesTheReferencesResult(KernelCase work) {
        String folder = System.getProperty(ReadyKernel.GGML, "");
        assumeTrue(!folder.isBlank(), "no ggml");
        Problem problem = Problem.of(work);
        List<Contender> paths = problem.ggml(new Ggml(Path.of(folder), 1), 2);
        assertThat(paths).isNotEmpty().allSatisfy(path -> new Rotation(path, 2).verify(problem, work.batch(), 0.04));
    }

    @ParameterizedTest
    @CsvSource({"0, 0.05", "300, 0.05", "130, NaN"})
    void aWrongKernelIsRefused(int place, float error) {
        KernelCase work = cases().getFirst();
        Problem problem = Problem.of(work);
        Contender right = problem.kneecap(Team.SOLO, 1, Arena.ofAuto());
        MemorySegment output = right.output();
        IntConsumer spoil = _ -> output.setAtIndex(JAVA_FLOAT, place, output.getAtIndex(JAVA_FLOAT, place) + error);
        Rotation wrong = new Rotation(new Contender("spoilt", right.call().andThen(spoil), output), 1);

        assertThatThrownBy(() -> wrong.verify(problem, work.batch(), Implementation.KNEECAP.tolerance))
                .hasMessageContaining("spoilt is wrong");
    }

    @Test
    void callsGoThroughTheWholePoolBeforeRepeating() {
        List<Integer> turns = new ArrayList<>();
        Rotation rotation = new Rotation(new Contender("", turns::add, MemorySegment.NULL), 3);
        IntStream.range(0, 5).forEach(_ -> rotation.call());
        assertThat(turns).containsExactly(0, 1, 2, 0, 1);
    }

    @Test
    void workFollowsFromTheShape() {
        var suite = new KernelSuite(
                List.of("layer"),
                "cpu",
                Catalogue.model("llama-3.1-8b"),
                Map.of(),
                List.of("q4_0"),
                List.of(),
                List.of(4),
                List.of(1000),
                List.of(),
                false);
        Problem layer = Problem.of(suite.cases().getLast());
        // 218,103,808 weights; a token of context holds 4,096 bytes and costs 16,384 operations.
        assertThat(layer.bytes()).isEqualTo(218_103_808L / 32 * 18 + 4000 * 4096);
        assertThat(layer.flops()).isEqualTo(8 * 218_103_808L + 4000 * 16_384);
        assertThat(Rotation.copies(layer)).isEqualTo(4);
    }
}
