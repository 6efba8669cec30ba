package dev.kneecap.jmh.kernels.cuda;

import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.jmh.kernels.problem.KvData;
import dev.kneecap.kernels.attention.AttentionShape;
import dev.kneecap.kernels.attention.DecodeBatch;
import dev.kneecap.kernels.cuda.GpuBatch;
import dev.kneecap.kernels.cuda.GpuKvCache;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Copies of one cache, whose blocks are shuffled, and the batch that reads them, as a model's layers share one. */
record PagedKv(List<GpuKvCache> caches, GpuBatch batch) {
    static PagedKv upload(CudaDevice gpu, AttentionShape shape, KvData data, int[] lengths, int copies) {
        int drawnBlocks = shape.blocksFor(data.period());
        GpuKvCache drawn = GpuKvCache.allocate(gpu, shape, drawnBlocks);
        drawn.put(gpu, 0, data.keys(0, data.period()), data.values(0, data.period()));

        GpuKvCache cache = GpuKvCache.allocate(
                gpu, shape, IntStream.of(lengths).map(shape::blocksFor).sum());
        List<Integer> free =
                new ArrayList<>(IntStream.range(0, cache.blocks()).boxed().toList());
        Collections.shuffle(free, new Random(1));
        int[][] tables = new int[lengths.length][];
        for (int sequence = 0; sequence < lengths.length; sequence++) {
            tables[sequence] = IntStream.generate(free::removeLast)
                    .limit(shape.blocksFor(lengths[sequence]))
                    .toArray();
            for (int i = 0; i < tables[sequence].length; i++) {
                gpu.copy(drawn.block((sequence + i) % drawnBlocks), cache.block(tables[sequence][i]));
            }
        }
        int longest = IntStream.of(lengths).max().orElseThrow();
        return new PagedKv(
                cache.copies(gpu, copies), new GpuBatch(gpu, cache, longest, new DecodeBatch(lengths, tables)));
    }

    /** Each sequence's tokens. With the size {@code shortest}, they fall geometrically from the context to that. */
    static int[] lengths(KernelCase work) {
        int shortest = work.shape().getOrDefault(GpuCases.SHORTEST, work.context());
        if (shortest > work.context()) {
            throw new IllegalArgumentException("shortest=" + shortest + " is over the context of " + work.context());
        }
        double ratio = (double) shortest / work.context();
        return IntStream.range(0, work.batch())
                .map(i -> (int) Math.round(work.context() * Math.pow(ratio, i / Math.max(1.0, work.batch() - 1))))
                .toArray();
    }
}
