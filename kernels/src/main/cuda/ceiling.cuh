// What the GPU can do at best: the matrix instruction that the kernels use with nothing to load, and a plain copy.
#include "common.cuh"

// Each warp runs `rounds` times 8 independent instructions, on matrices that are `pair` all over.
KERNEL(mma_ceiling, THREADS, float* output, uint32_t pair, int rounds) {
    constexpr int CHAINS = 8;
    float4 sums[CHAINS];
    // Chains that began alike could be merged by the compiler.
#pragma unroll
    for (int i = 0; i < CHAINS; i++) sums[i] = make_float4(i, -i, i, -i);
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (float4& sum : sums) Bf16::mma(sum, make_uint4(pair, pair, pair, pair), pair, pair);
    }
    float total = 0;
#pragma unroll
    for (float4 sum : sums) total += sum.x + sum.y + sum.z + sum.w;
    wait_for_previous();
    output[thread_in_grid()] = total;
}

// A block copies 16 KB, as in GpuCeilings.java.
KERNEL(copy_ceiling, THREADS, uint4* to, const uint4* from) {
    constexpr int SLOTS = 8;
    const size_t start = static_cast<size_t>(blockIdx.x) * SLOTS * THREADS + threadIdx.x;
    let_next_start();
    wait_for_previous();
#pragma unroll
    for (int i = 0; i < SLOTS; i++) copy_async(slot(i), from + start + i * THREADS, true);
    commit_copies();
    wait_copies<0>();
#pragma unroll
    for (int i = 0; i < SLOTS; i++) to[start + i * THREADS] = *slot(i);
}
