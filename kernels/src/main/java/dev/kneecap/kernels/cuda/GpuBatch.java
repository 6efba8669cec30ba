package dev.kneecap.kernels.cuda;

import dev.kneecap.kernels.attention.AttentionShape;
import dev.kneecap.kernels.attention.DecodeBatch;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.stream.IntStream;

/**
 * The sequences of a decode step on a GPU, with their attention plan. Every layer of the step shares it. Its buffers
 * never move, so a captured graph follows each {@link #set}.
 */
public final class GpuBatch {

    final AttentionShape shape;
    final int size;
    final int blocks;
    final int maxPieces;
    final DeviceBuffer positions;
    final DeviceBuffer slots;
    final DeviceBuffer blockStarts;

    final DeviceBuffer pieces;
    final DeviceBuffer tiles;

    private final CudaDevice gpu;
    private final GpuKvCache cache;
    private final int maxContext;

    /** For this cache and others of its size, with as many sequences as {@code first}, of up to {@code maxContext} tokens. */
    public GpuBatch(CudaDevice gpu, GpuKvCache cache, int maxContext, DecodeBatch first) {
        this.gpu = gpu;
        this.cache = cache;
        this.maxContext = maxContext;
        shape = cache.shape();
        size = first.size();
        GpuLimits.checkBatch(size);
        GpuLimits.check("the context", maxContext, 1, GpuLimits.MAX_WIDTH);
        blocks = GpuAttention.blocks(gpu.properties());
        maxPieces = size * AttentionPlan.linesPerSequence(shape) + blocks;
        positions = ints(size);
        slots = ints(size);
        blockStarts = ints(blocks + 1);

        pieces = ints(maxPieces * AttentionPlan.Piece.INTS);
        tiles = ints(size * AttentionPlan.tiles(maxContext));
        set(first);
    }

    private DeviceBuffer ints(int count) {
        return gpu.allocate((long) count * Integer.BYTES);
    }

    /** Throws, and changes nothing, if a length or block table does not fit. */
    public void set(DecodeBatch batch) {
        if (batch.size() != size) {
            throw new IllegalArgumentException("this batch has " + size + " sequences, not " + batch.size());
        }
        int[] lengths = IntStream.range(0, size).map(batch::length).toArray();
        for (int sequence = 0; sequence < size; sequence++) {
            for (int i = 0, used = batch.blocks(sequence, shape); i < used; i++) {
                cache.checkBlock(batch.block(sequence, i));
            }
            GpuLimits.check("a length in this batch", lengths[sequence], 1, maxContext);
        }
        AttentionPlan plan = AttentionPlan.of(shape, lengths, blocks);
        write(positions, IntStream.of(lengths).map(length -> length - 1));
        int[] newSlots = IntStream.range(0, size)
                .map(sequence -> slot(batch, sequence, lengths[sequence] - 1))
                .toArray();
        write(slots, IntStream.of(newSlots));
        write(blockStarts, IntStream.of(plan.blockStarts()));

        write(pieces, plan.pieces().stream().flatMapToInt(AttentionPlan.Piece::ints));
        // Sequences may share blocks, so one's last tile can be in the middle of another.
        BitSet appendedTo = new BitSet();
        IntStream.of(newSlots).forEach(slot -> appendedTo.set(slot / GpuKvCache.TILE_TOKENS));
        write(
                tiles,
                IntStream.range(0, size)
                        .flatMap(sequence -> IntStream.range(0, AttentionPlan.tiles(lengths[sequence]))
                                .map(tile ->
                                        slot(batch, sequence, tile * GpuKvCache.TILE_TOKENS) / GpuKvCache.TILE_TOKENS))
                        .map(tile -> 2 * tile + (appendedTo.get(tile) ? 1 : 0)));
    }

    private int slot(DecodeBatch batch, int sequence, int token) {
        return batch.block(sequence, token / shape.blockSize()) * shape.blockSize() + token % shape.blockSize();
    }

    private void write(DeviceBuffer buffer, IntStream values) {
        MemorySegment source = MemorySegment.ofArray(values.toArray());
        gpu.upload(source, buffer.slice(0, source.byteSize()));
    }

    /** A cache's memory, if this batch's block tables fit it. */
    DeviceBuffer memoryOf(GpuKvCache other) {
        if (!other.shape().equals(shape) || other.blocks() != cache.blocks()) {
            throw new IllegalArgumentException(
                    "this batch is for a cache of " + cache.blocks() + " blocks of " + shape);
        }
        return other.memory();
    }

    long queryElements() {
        return (long) size * shape.queryFloats();
    }
}
