package dev.kneecap.kernels.attention;

import dev.kneecap.kernels.Precision;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class AttentionPropertiesTest {
    @Provide
    Arbitrary<AttentionShape> shapes() {
        return Combinators.combine(
                        Arbitraries.integers().between(1, 9),
                        Arbitraries.integers().between(1, 3),
                        Arbitraries.of(64, 128, 80, 256),
                        Arbitraries.of(16, 48, 32, 128, 256),
                        Arbitraries.of(Precision.F32, Precision.F16, Precision.BF16))
                .as((group, kvHeads, headSize, blockSize, type) ->
                        new AttentionShape(group * kvHeads, kvHeads, headSize, blockSize, type));
    }

    @Property(seed = "1", tries = 25)
    void raggedBatchesMatchDoublePrecision(
            @ForAll("shapes") AttentionShape shape,
            @ForAll @Size(min = 1, max = 3) List<@IntRange(min = 1, max = 300) Integer> lengths,
            @ForAll long seed) {
        AttentionCase.gaussian(shape, seed, lengths.stream().mapToInt(n -> n).toArray())
                .assertKernelsAreRight(1e-5);
    }

    @Property(seed = "2", tries = 12)
    void theScaleOfTheOperandsDoesNotMatter(
            @ForAll("shapes") AttentionShape shape,
            @ForAll @IntRange(min = -22, max = 13) int keyExponent,
            @ForAll @IntRange(min = -22, max = 13) int valueExponent,
            @ForAll long seed) {
        // From f16's subnormals to its greatest values; the other types go four times as far.
        int reach = shape.kvType() == Precision.F16 ? 1 : 4;
        new AttentionCase(
                        shape,
                        new int[] {70},
                        seed,
                        random -> Math.scalb(random.nextGaussian(), -reach * keyExponent),
                        random -> Math.scalb(random.nextGaussian(), reach * keyExponent),
                        random -> Math.scalb(random.nextGaussian(), reach * valueExponent))
                .assertKernelsAreRight(1e-5);
    }
}
