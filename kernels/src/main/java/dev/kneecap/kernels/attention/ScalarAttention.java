package dev.kneecap.kernels.attention;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * The plain reference: a token at a time, with a running softmax. To be a fair baseline it too decodes each key and
 * value once for the whole group of query heads.
 */
public final class ScalarAttention implements DecodeAttention {
    private final PagedKvCache cache;
    private final AttentionShape shape;
    private final float[] key;
    private final float[] value;
    private final Head[] group;

    public ScalarAttention(PagedKvCache cache) {
        this.cache = cache;
        shape = cache.shape();
        key = new float[shape.headSize()];
        value = new float[shape.headSize()];
        group = new Head[shape.groupSize()];
        Arrays.setAll(group, _ -> new Head(shape.headSize()));
    }

    @Override
    public int vectorBits() {
        return 0;
    }

    @Override
    public void attend(DecodeBatch batch, MemorySegment queries, MemorySegment output) {
        batch.check(cache, queries, output);
        for (int sequence = 0; sequence < batch.size(); sequence++) {
            for (int kvHead = 0; kvHead < shape.kvHeads(); kvHead++) {
                long firstHead = (long) sequence * shape.queryHeads() + (long) kvHead * group.length;
                for (int i = 0; i < group.length; i++) {
                    group[i].start(queries, (firstHead + i) * shape.headSize());
                }
                for (int token = 0; token < batch.length(sequence); token++) {
                    int block = batch.block(sequence, token / shape.blockSize());
                    cache.read(block, token % shape.blockSize(), kvHead, key, value);
                    for (Head head : group) {
                        head.add(key, value);
                    }
                }
                for (int i = 0; i < group.length; i++) {
                    group[i].finish(output, (firstHead + i) * shape.headSize());
                }
            }
        }
    }

    private static final class Head {
        private final float[] query;
        private final float[] weighted;
        private float maxScore;
        private float totalWeight;

        Head(int size) {
            query = new float[size];
            weighted = new float[size];
        }

        void start(MemorySegment queries, long first) {
            float scale = (float) (1 / Math.sqrt(query.length));
            for (int d = 0; d < query.length; d++) {
                query[d] = scale * queries.getAtIndex(JAVA_FLOAT, first + d);
            }
            Arrays.fill(weighted, 0);
            maxScore = -Float.MAX_VALUE;
            totalWeight = 0;
        }

        void add(float[] key, float[] value) {
            float score = 0;
            for (int d = 0; d < query.length; d++) {
                score += query[d] * key[d];
            }
            float decay = 1;
            if (score > maxScore) {
                decay = (float) Math.exp(maxScore - score);
                maxScore = score;
            }
            float weight = (float) Math.exp(score - maxScore);
            totalWeight = totalWeight * decay + weight;
            for (int d = 0; d < weighted.length; d++) {
                weighted[d] = weighted[d] * decay + weight * value[d];
            }
        }

        void finish(MemorySegment output, long first) {
            for (int d = 0; d < weighted.length; d++) {
                output.setAtIndex(JAVA_FLOAT, first + d, weighted[d] / totalWeight);
            }
        }
    }
}
