package dev.kneecap.kernels.attention;

import dev.kneecap.kernels.simd.Bands;
import dev.kneecap.kernels.simd.OnlineSoftmax;
import dev.kneecap.kernels.simd.Scratch;
import dev.kneecap.kernels.simd.TiledProduct;
import java.lang.foreign.MemorySegment;
import java.util.stream.Stream;

/** The running attention of the query heads that share one KV head, a span at a time. */
final class HeadGroup {
    private final AttentionShape shape;
    private final int kvHead;
    private final Span span;
    private final float gain;
    private final OnlineSoftmax[] softmax;
    private final Scratch queries;
    private final Bands weighted;

    HeadGroup(AttentionShape shape, int kvHead, Span span) {
        this.shape = shape;
        this.kvHead = kvHead;
        this.span = span;
        gain = TiledProduct.gain(shape.kvType());
        softmax = Stream.generate(() -> new OnlineSoftmax(gain, gain))
                .limit(shape.groupSize())
                .toArray(OnlineSoftmax[]::new);
        queries = new Scratch(Bands.size(shape.groupSize(), shape.headSize()));
        weighted = new Bands(shape.groupSize(), shape.headSize());
    }

    void start(MemorySegment source, int sequence) {
        // The factor of log2(e) makes the softmax one of powers of two.
        float scale = (float) (gain * Scratch.LOG2_E / Math.sqrt(shape.headSize()));
        span.timesKeys.interleave(source, offset(sequence, 0), shape.headSize(), scale, queries);
        weighted.clear(shape.headSize());
        for (OnlineSoftmax each : softmax) {
            each.reset();
        }
    }

    void attendToSpan() {
        span.score(kvHead, queries);
        for (int head = 0; head < softmax.length; head++) {
            float decay = softmax[head].add(span.scores.row(head), 0, span.tokens());
            if (decay != 1) {
                weighted.row(head).scale(0, shape.headSize(), decay);
            }
        }
        span.addValues(kvHead, weighted);
    }

    void finish(MemorySegment output, int sequence) {
        for (int head = 0; head < softmax.length; head++) {
            // The total weight carries the gain once, and the weighted values lack it once.
            weighted.row(head).scale(0, shape.headSize(), gain / softmax[head].totalWeight() * gain);
            weighted.row(head).store(0, shape.headSize(), output, offset(sequence, head));
        }
    }

    private long offset(int sequence, int head) {
        return ((long) sequence * shape.queryHeads() + (long) kvHead * softmax.length + head) * shape.headSize();
    }
}
