package dev.kneecap.kernels.cuda;

import dev.kneecap.kernels.attention.AttentionShape;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import dev.kneecap.kernels.cuda.driver.DeviceFunction;
import java.util.List;
import java.util.stream.Stream;

/** One layer's keys and values on a GPU, in blocks. {@code kv_cache.cuh} has the layout inside a block. */
public record GpuKvCache(AttentionShape shape, int blocks, DeviceBuffer memory) {
    static final int TILE_TOKENS = 16;

    public GpuKvCache {
        memory.halves("the KV cache", bytes(shape, blocks) / Short.BYTES);
    }

    /** Slots that were never written may hold anything; no kernel depends on them. */
    public static GpuKvCache allocate(CudaDevice gpu, AttentionShape shape, int blocks) {
        return new GpuKvCache(shape, blocks, gpu.allocate(bytes(shape, blocks)));
    }

    public static void checkShape(AttentionShape shape) {
        if (shape.kvType().bits() != Short.SIZE) {
            throw new IllegalArgumentException(
                    "on a GPU, a KV cache is bf16 or f16, not " + shape.kvType().key());
        }
        GpuLimits.check("the head size", shape.headSize(), 64, 128);
        GpuLimits.check("the block size", shape.blockSize(), TILE_TOKENS, 1024);
    }

    private static long bytes(AttentionShape shape, int blocks) {
        checkShape(shape);
        GpuLimits.check("a KV cache's blocks", blocks, 1, Integer.MAX_VALUE / shape.blockSize());
        return blocks * shape.blockBytes();
    }

    /** Stores tokens in consecutive slots from the start of a block. Each key and value is {@code [kvHeads][headSize]}. */
    public void put(CudaDevice gpu, int firstBlock, List<float[]> keys, List<float[]> values) {
        int tokens = keys.size();
        checkBlock(firstBlock);
        checkBlock(firstBlock + shape.blocksFor(tokens) - 1);
        if (values.size() != tokens
                || Stream.concat(keys.stream(), values.stream()).anyMatch(row -> row.length != shape.kvFloats())) {
            throw new IllegalArgumentException(
                    "each token needs a key and a value of " + shape.kvFloats() + " elements");
        }
        DeviceFunction store = gpu.function("kv_store", GpuLimits.THREADS, 0);
        int elements = Math.multiplyExact(tokens, shape.kvFloats());
        List<float[]> rows = Stream.concat(keys.stream(), values.stream()).toList();
        gpu.withUploaded(
                Halves.encode(shape.kvType(), rows),
                both -> store.launchThreads(
                        elements,
                        memory,
                        both,
                        both.slice(both.bytes() / 2, both.bytes() / 2),
                        firstBlock * shape.blockSize(),
                        tokens,
                        shape.kvHeads(),
                        shape.headSize()));
    }

    public DeviceBuffer block(int block) {
        return memory.slice(checkBlock(block) * shape.blockBytes(), shape.blockBytes());
    }

    /** This cache, then copies of it, {@code count} in all. */
    public List<GpuKvCache> copies(CudaDevice gpu, int count) {
        return gpu.copies(memory, count).stream()
                .map(copy -> new GpuKvCache(shape, blocks, copy))
                .toList();
    }

    int checkBlock(int block) {
        if (block < 0 || block >= blocks) {
            throw new IllegalArgumentException("block " + block + " is outside a cache of " + blocks + " blocks");
        }
        return block;
    }
}
