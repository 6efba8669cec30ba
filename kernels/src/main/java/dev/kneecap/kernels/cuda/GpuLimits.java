package dev.kneecap.kernels.cuda;

/** What all the CUDA kernels assume. Within these sizes, an index into the activations fits their 32-bit arithmetic. */
public final class GpuLimits {
    public static final int MAX_BATCH = 256;
    static final int MAX_WIDTH = 1 << 22;

    // As in common.cuh.
    static final int LANES = 32;
    static final int WARPS = 4;
    static final int THREADS = WARPS * LANES;

    /** The bf16 values that a lane moves at once. */
    static final int VECTOR = 8;

    private GpuLimits() {}

    static void check(String what, int size, int step, int most) {
        if (size < step || size > most || size % step != 0) {
            throw new IllegalArgumentException("on a GPU, %s must be %sfrom %s to %s, not %s"
                    .formatted(what, step == 1 ? "" : "a multiple of " + step + " ", step, most, size));
        }
    }

    public static void checkBatch(int batch) {
        check("the batch size", batch, 1, MAX_BATCH);
    }

    /** The shared memory of a block whose lanes each have this many slots. */
    static int queueBytes(int slots) {
        return slots * THREADS * VECTOR * Short.BYTES;
    }
}
