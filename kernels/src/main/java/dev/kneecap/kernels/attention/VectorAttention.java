package dev.kneecap.kernels.attention;

import dev.kneecap.kernels.simd.Lanes;
import dev.kneecap.kernels.simd.PanelProduct;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Decode attention on the Vector API, on one thread. It reads each block of the cache from memory once. */
public final class VectorAttention implements DecodeAttention {
    private final PagedKvCache cache;
    private final AttentionShape shape;
    private final HeadTile[] group;

    public VectorAttention(PagedKvCache cache) {
        this.cache = cache;
        shape = cache.shape();
        group = new HeadTile[Math.ceilDiv(shape.groupSize(), PanelProduct.ROWS)];
        Arrays.setAll(group, i -> new HeadTile(cache, i * PanelProduct.ROWS));
    }

    @Override
    public int vectorBits() {
        return Lanes.BITS;
    }

    @Override
    public void attend(DecodeBatch batch, MemorySegment queries, MemorySegment output) {
        batch.check(cache, queries, output);
        for (int sequence = 0; sequence < batch.size(); sequence++) {
            int length = batch.length(sequence);
            for (int kvHead = 0; kvHead < shape.kvHeads(); kvHead++) {
                long firstHead = ((long) sequence * shape.kvHeads() + kvHead) * shape.groupSize();
                for (HeadTile tile : group) {
                    tile.start(queries, firstHead);
                }
                for (int i = 0; i < shape.blocksFor(length); i++) {
                    int tokens = Math.min(shape.blockSize(), length - i * shape.blockSize());
                    for (HeadTile tile : group) {
                        tile.add(batch.block(sequence, i), kvHead, tokens);
                    }
                }
                for (HeadTile tile : group) {
                    tile.finish(output, firstHead);
                }
            }
        }
    }
}
