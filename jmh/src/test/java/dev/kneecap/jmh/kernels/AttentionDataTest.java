package dev.kneecap.jmh.kernels;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.attention.AttentionShape;
import dev.kneecap.kernels.attention.DecodeAttention;
import dev.kneecap.kernels.attention.DecodeBatch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AttentionDataTest {
    private static final AttentionShape SHAPE = new AttentionShape(4, 2, 64, 32, Precision.F16);
    private static final AttentionStep STEP = new AttentionStep(SHAPE, 2, 40);

    private final AttentionData data = new AttentionData(STEP, 3 * 4 * SHAPE.blockBytes(), Arena.ofAuto());

    /** The vector kernel, followed by a look at, or a change to, its output. */
    private DecodeAttention vectorThen(Consumer<MemorySegment> after) {
        DecodeAttention vector = Implementation.VECTOR.attention(data.cache);
        return new DecodeAttention() {
            @Override
            public void attend(DecodeBatch batch, MemorySegment queries, MemorySegment output) {
                vector.attend(batch, queries, output);
                after.accept(output);
            }

            @Override
            public int vectorBits() {
                return vector.vectorBits();
            }
        };
    }

    @ParameterizedTest
    @ValueSource(floats = {0.01f, Float.NaN})
    void onlyAWrongKernelIsRefused(float error) {
        data.verify(vectorThen(_ -> {}));
        DecodeAttention wrong =
                vectorThen(output -> output.setAtIndex(JAVA_FLOAT, 300, output.getAtIndex(JAVA_FLOAT, 300) + error));

        assertThatThrownBy(() -> data.verify(wrong)).hasMessageContaining("the kernel is wrong: output 300");
    }

    @Test
    void callsGoThroughTheWholePoolBeforeRepeating() {
        List<Float> results = new ArrayList<>();
        DecodeAttention kernel = vectorThen(output -> results.add(output.get(JAVA_FLOAT, 0)));

        for (int call = 0; call < 6; call++) {
            data.attendNext(kernel);
        }

        assertThat(results.subList(0, 3)).doesNotHaveDuplicates().isEqualTo(results.subList(3, 6));
    }
}
