// output[batch][outputs] = input[batch][inputs] weights^T (+ residual), in bf16 with f32 sums.
//
// The weights are the matrix instruction's 16 rows, and the batch its 8 columns. A block owns a few tiles of 16 rows
// for all their inputs, so blocks share nothing. Its warps take chunks of 32 inputs in turn.
//
// A sum does not care about the order of its terms, so a lane takes 8 neighbouring inputs of a chunk, where the
// instruction would give it scattered pairs. GpuWeights.java stores the weights to match, as [tile][chunk][2][lane].
#include "common.cuh"

// The queue is 96 KB, or twice that if it is `deep`. GpuProduct.java says when, and asks for as much.
constexpr int PRODUCT_SLOTS = 48;

template <int TILES, int COLUMNS>
DEVICE void product(half_bits* output, const half_bits* residual, const uint4* input, const uint4* weights,
                    int outputs, int inputs, int batch, int tiles_per_block, bool deep) {
    constexpr int STAGE_SLOTS = 2 * TILES + COLUMNS;
    constexpr int STAGES = PRODUCT_SLOTS / STAGE_SLOTS;
    constexpr int DEEP_STAGES = 2 * PRODUCT_SLOTS / STAGE_SLOTS;
    static_assert(STAGES >= 2 && TILES * COLUMNS <= PRODUCT_SLOTS, "the tiles do not fit the queue");

    const int stages = deep ? DEEP_STAGES : STAGES;
    const int chunks = inputs / 32;
    const int first_tile = blockIdx.x * tiles_per_block;
    const int tiles = min(tiles_per_block, (outputs + 15) / 16 - first_tile);
    weights += static_cast<size_t>(first_tile) * chunks * 2 * LANES + lane();
    input += quad() * chunks * 4 + in_quad();

    // Each block starts at its own chunk and wraps round, or all would queue for the same lines of L2 at once.
    const int start = static_cast<size_t>(blockIdx.x) * chunks / gridDim.x / WARPS * WARPS;
    auto wrapped = [&](int chunk) { return start + chunk < chunks ? start + chunk : start + chunk - chunks; };

    // Slots past the last tile or the last row hold rubbish. It reaches only sums that are never stored.
    auto fetch_weights = [&](int chunk, int stage) {
        const uint4* from = weights + wrapped(chunk) * 2 * LANES;
#pragma unroll
        for (int tile = 0; tile < TILES; tile++, from += chunks * 2 * LANES) {
            const bool wanted = chunk < chunks && tile < tiles;
            copy_async(slot(stage * STAGE_SLOTS + 2 * tile), from, wanted);
            copy_async(slot(stage * STAGE_SLOTS + 2 * tile + 1), from + LANES, wanted);
        }
    };
    auto fetch_input = [&](int chunk, int stage) {
        const uint4* from = input + wrapped(chunk) * 4;
#pragma unroll
        for (int column = 0; column < COLUMNS; column++, from += 8 * chunks * 4) {
            const bool wanted = chunk < chunks && column * 8 + quad() < batch;
            copy_async(slot(stage * STAGE_SLOTS + 2 * TILES + column), from, wanted);
        }
        commit_copies();
    };

    let_next_start();
#pragma unroll 1
    for (int stage = 0; stage < stages; stage++) fetch_weights(warp() + stage * WARPS, stage);
    wait_for_previous();
#pragma unroll 1
    for (int stage = 0; stage < stages; stage++) fetch_input(warp() + stage * WARPS, stage);

    float4 sums[TILES][COLUMNS] = {};
#pragma unroll 1
    for (int chunk = warp(), stage = 0; chunk < chunks; chunk += WARPS, stage = stage + 1 < stages ? stage + 1 : 0) {
        deep ? wait_copies<DEEP_STAGES - 1>() : wait_copies<STAGES - 1>();
        uint4 x[COLUMNS];
#pragma unroll
        for (int column = 0; column < COLUMNS; column++) x[column] = *slot(stage * STAGE_SLOTS + 2 * TILES + column);
#pragma unroll
        for (int tile = 0; tile < TILES; tile++) {
            const uint4 first = *slot(stage * STAGE_SLOTS + 2 * tile);
            const uint4 second = *slot(stage * STAGE_SLOTS + 2 * tile + 1);
#pragma unroll
            for (int column = 0; column < COLUMNS; column++) {
                Bf16::mma(sums[tile][column], first, x[column].x, x[column].y);
                Bf16::mma(sums[tile][column], second, x[column].z, x[column].w);
            }
        }
        fetch_weights(chunk + stages * WARPS, stage);
        fetch_input(chunk + stages * WARPS, stage);
    }

#pragma unroll
    for (int i = 0; i < TILES * COLUMNS; i++) publish(i, sums[i / COLUMNS][i % COLUMNS]);
    __syncthreads();

    for (int i = warp(); i < tiles * COLUMNS; i += WARPS) {
        float4 sum = published(i, 0);
#pragma unroll
        for (int other = 1; other < WARPS; other++) sum = plus(sum, published(i, other));
        float values[4] = {sum.x, sum.y, sum.z, sum.w};
        int places[4];
#pragma unroll
        for (int j = 0; j < 4; j++) {
            const int out = (first_tile + i / COLUMNS) * 16 + quad() + j / 2 * 8;
            const int row = i % COLUMNS * 8 + 2 * in_quad() + j % 2;
            places[j] = out < outputs && row < batch ? row * outputs + out : -1;
            if (residual && places[j] >= 0) values[j] += low(residual[places[j]]);
        }
        // Apart from the loads, which would each wait for the store before them.
#pragma unroll
        for (int j = 0; j < 4; j++) {
            if (places[j] >= 0) output[places[j]] = narrow<Bf16>(values[j]);
        }
    }
}

// Named for the most tiles in a block, and the largest batch. Their product is bounded by the registers.
#define PRODUCT(TILES, BATCH)                                                                                       \
    KERNEL(product_##TILES##x##BATCH, THREADS, half_bits* output, const half_bits* residual, const uint4* input,    \
           const uint4* weights, int outputs, int inputs, int batch, int tiles_per_block, int deep) {               \
        product<TILES, BATCH / 8>(output, residual, input, weights, outputs, inputs, batch, tiles_per_block, deep); \
    }

PRODUCT(2, 8) PRODUCT(2, 16) PRODUCT(2, 32) PRODUCT(2, 64)
PRODUCT(4, 8) PRODUCT(4, 16) PRODUCT(4, 32) PRODUCT(4, 64)
PRODUCT(8, 8) PRODUCT(8, 16) PRODUCT(8, 32)
