// Paged grouped-query decode attention.
//
// AttentionPlan.java lays the contexts of every sequence and KV head end to end, and cuts that line into equal shares,
// one for each block. So a long context is split, and a ragged batch is balanced, by the same rule. A share is a few
// pieces. The block that is last to finish a piece of a line joins that line's pieces.
//
// The query heads that share a KV head are the matrix instruction's 16 rows, so the cache is read once for them all.
#include "kv_cache.cuh"

constexpr int PIECE_HEADS = 16;

// 64 KB, so that an H100's multiprocessor holds three blocks. GpuAttention.java asks for as much.
constexpr int ATTENTION_SLOTS = 32;

struct alignas(16) Piece {
    int first_query;  // counted in heads, over the whole batch
    int heads;
    int kv_head;
    int first_tile;  // in the batch's list of tiles
    int tokens;
    int first_of_line;
    int pieces_in_line;
};

// One warp's online softmax, in base 2. Index 0 is the head in row g, and 1 the head in row g + 8.
template <typename Half, int HEAD_SIZE>
struct WarpAttention {
    static constexpr int STEPS = HEAD_SIZE / 16;

    uint4 query[STEPS];
    float4 sums[2 * STEPS] = {};
    float peak[2] = {-INFINITY, -INFINITY};
    float total[2] = {};  // of this lane's tokens alone

    DEVICE WarpAttention(const uint4* queries, int heads) {
        auto cast = [](uint32_t pair) { return Half::pack(low(pair), high(pair)); };
        auto part = [&](int head, int chunk) {
            return head < heads ? queries[head * (HEAD_SIZE / 8) + chunk * 4 + in_quad()] : make_uint4(0, 0, 0, 0);
        };
#pragma unroll
        for (int chunk = 0; chunk < STEPS / 2; chunk++) {
            const uint4 upper = part(quad(), chunk), lower = part(quad() + 8, chunk);
            query[2 * chunk] = make_uint4(cast(upper.x), cast(lower.x), cast(upper.y), cast(lower.y));
            query[2 * chunk + 1] = make_uint4(cast(upper.z), cast(lower.z), cast(upper.w), cast(lower.w));
        }
    }

    // Turns a head's four scores into weights. Gives the factor by which its earlier sums shrink.
    DEVICE float weigh(int head, float& a, float& b, float& c, float& d) {
        float top = fmaxf(fmaxf(fmaxf(a, b), fmaxf(c, d)), peak[head]);
        top = fmaxf(top, shuffle_xor(top, 1));
        top = fmaxf(top, shuffle_xor(top, 2));
        const float shrink = fast_exp2(peak[head] - top);
        a = fast_exp2(a - top), b = fast_exp2(b - top), c = fast_exp2(c - top), d = fast_exp2(d - top);
        peak[head] = top;
        total[head] = total[head] * shrink + (a + b) + (c + d);
        return shrink;
    }

    // Takes in the tile that waits in the queue. What lies past `tokens` may be anything, NaN included.
    DEVICE void add_tile(int first_slot, int tokens) {
        const float scale = LOG2_E / sqrtf(HEAD_SIZE);
        float4 scores[2] = {};
        uint32_t kept[2];
#pragma unroll
        for (int half = 0; half < 2; half++) {
            float4& s = scores[half];
#pragma unroll
            for (int chunk = 0; chunk < STEPS / 2; chunk++) {
                const uint4 key = *slot(first_slot + half * STEPS / 2 + chunk);
                Half::mma(s, query[2 * chunk], key.x, key.y);
                Half::mma(s, query[2 * chunk + 1], key.z, key.w);
            }
            const int token = half * 8 + 2 * in_quad();
            const bool even = token < tokens, odd = token + 1 < tokens;
            s = make_float4(even ? s.x * scale : -INFINITY, odd ? s.y * scale : -INFINITY,
                            even ? s.z * scale : -INFINITY, odd ? s.w * scale : -INFINITY);
            kept[half] = odd ? 0xFFFFFFFFu : even ? 0xFFFFu : 0;
        }
        float4 &early = scores[0], &late = scores[1];
        const float upper = weigh(0, early.x, early.y, late.x, late.y);
        const float lower = weigh(1, early.z, early.w, late.z, late.w);
        const uint4 weights = make_uint4(Half::pack(early.x, early.y), Half::pack(early.z, early.w),
                                         Half::pack(late.x, late.y), Half::pack(late.z, late.w));
#pragma unroll
        for (int step = 0; step < STEPS; step++) {
            const uint4 value = *slot(first_slot + STEPS + step);
            sums[2 * step] = scaled(sums[2 * step], upper, lower);
            sums[2 * step + 1] = scaled(sums[2 * step + 1], upper, lower);
            Half::mma(sums[2 * step], weights, value.x & kept[0], value.y & kept[1]);
            Half::mma(sums[2 * step + 1], weights, value.z & kept[0], value.w & kept[1]);
        }
    }

    // Joins the block's warps. Gives `store` each head's average of the values, a pair at a time, and writes the log of
    // its total weight.
    template <typename Store>
    DEVICE void finish(Store store, float* log_totals, int heads) {
#pragma unroll
        for (int i = 0; i < 4; i++) total[i / 2] += shuffle_xor(total[i / 2], 1 + i % 2);
#pragma unroll
        for (int i = 0; i < 2 * STEPS; i++) publish(i, sums[i]);
        publish(2 * STEPS, make_float4(peak[0], peak[1], total[0], total[1]));
        __syncthreads();

        float4 of[WARPS];
        float upper_peak = -INFINITY, lower_peak = -INFINITY, upper_total = 0, lower_total = 0;
#pragma unroll
        for (int w = 0; w < WARPS; w++) {
            of[w] = published(2 * STEPS, w);
            upper_peak = fmaxf(upper_peak, of[w].x), lower_peak = fmaxf(lower_peak, of[w].y);
        }
#pragma unroll
        for (int w = 0; w < WARPS; w++) {
            of[w].x = fast_exp2(of[w].x - upper_peak), of[w].y = fast_exp2(of[w].y - lower_peak);
            upper_total += of[w].x * of[w].z, lower_total += of[w].y * of[w].w;
        }
        for (int i = warp(); i < 2 * STEPS; i += WARPS) {
            float4 sum = {};
#pragma unroll
            for (int w = 0; w < WARPS; w++) sum = plus(sum, scaled(published(i, w), of[w].x, of[w].y));
            sum = scaled(sum, __fdividef(1, upper_total), __fdividef(1, lower_total));
            const int pair = quad() * (HEAD_SIZE / 2) + i * 4 + in_quad();
            if (quad() < heads) store(pair, sum.x, sum.y);
            if (quad() + 8 < heads) store(pair + 8 * (HEAD_SIZE / 2), sum.z, sum.w);
        }
        if (warp() == 0 && in_quad() == 0) {
            log_totals[quad()] = upper_peak + log2f(upper_total);
            log_totals[quad() + 8] = lower_peak + log2f(lower_total);
        }
    }
};

// Joins a line's pieces. A thread has four dimensions of one query head at a time.
template <int HEAD_SIZE>
DEVICE void merge(uint2* output, const float4* averages, const float* log_totals, int pieces, int heads) {
    // Loaded together, so that they cost one trip to L2.
    constexpr int AT_ONCE = 16;
    constexpr int WIDTH = HEAD_SIZE / 4;
    for (int at = threadIdx.x; at < heads * WIDTH; at += THREADS) {
        float4 sum = {};
        float peak = -INFINITY, total = 0;
        for (int first = 0; first < pieces; first += AT_ONCE) {
            float4 average[AT_ONCE] = {};
            float log_total[AT_ONCE];
#pragma unroll
            for (int i = 0; i < AT_ONCE; i++) {
                const int row = (first + i) * PIECE_HEADS;
                log_total[i] = -INFINITY;
                if (first + i < pieces) average[i] = averages[row * WIDTH + at], log_total[i] = log_totals[row + at / WIDTH];
            }
            float top = peak;
#pragma unroll
            for (float each : log_total) top = fmaxf(top, each);
            const float shrink = fast_exp2(peak - top);
            sum = scaled(sum, shrink, shrink), total *= shrink, peak = top;
#pragma unroll
            for (int i = 0; i < AT_ONCE; i++) {
                const float weight = fast_exp2(log_total[i] - top);
                sum = plus(sum, scaled(average[i], weight, weight)), total += weight;
            }
        }
        sum = scaled(sum, __fdividef(1, total), __fdividef(1, total));
        output[at] = make_uint2(Bf16::pack(sum.x, sum.y), Bf16::pack(sum.z, sum.w));
    }
}

// A block's warps take a piece's tiles in turn. An entry of the tile list is twice the tile's number, plus one if the
// step appends a token to that tile. The other tiles can be fetched while the kernel that appends is still running.
template <typename Half, int HEAD_SIZE>
DEVICE void attend(uint32_t* output, float2* averages, float* log_totals, uint32_t* arrivals, const uint4* queries,
                   const half_bits* cache, const int* block_starts, const Piece* pieces, const int* tile_list,
                   int kv_heads) {
    constexpr int STAGE_SLOTS = HEAD_SIZE / 8;
    constexpr int STAGES = ATTENTION_SLOTS / STAGE_SLOTS;
    constexpr int PIECE_PAIRS = PIECE_HEADS * HEAD_SIZE / 2;
    constexpr int NONE = -1;

    let_next_start();
    const int first = block_starts[blockIdx.x], end = block_starts[blockIdx.x + 1];
    for (int p = first; p < end; p++) {
        const Piece piece = pieces[p];
        auto look_up = [&](int i) { return i * TILE_TOKENS < piece.tokens ? tile_list[piece.first_tile + i] : NONE; };
        auto fetch = [&](int entry, int stage, bool wanted) {
            const half_bits* head = cache + head_start(entry >> 1, piece.kv_head, kv_heads, HEAD_SIZE);
            const uint4* from = reinterpret_cast<const uint4*>(head) + lane();
#pragma unroll
            for (int i = 0; i < STAGE_SLOTS; i++) {
                copy_async(slot(stage * STAGE_SLOTS + i), from + i * LANES, wanted && entry != NONE);
            }
        };

        int opening[STAGES];
#pragma unroll
        for (int stage = 0; stage < STAGES; stage++) opening[stage] = look_up(warp() + stage * WARPS);
        // Always looked up a turn before it is fetched.
        int upcoming = look_up(warp() + STAGES * WARPS);
        // The piece before this one has sums in the slots until here.
        __syncthreads();
#pragma unroll
        for (int stage = 0; stage < STAGES; stage++) fetch(opening[stage], stage, opening[stage] % 2 == 0);
        if (p == first) wait_for_previous();
#pragma unroll
        for (int stage = 0; stage < STAGES; stage++) fetch(opening[stage], stage, opening[stage] % 2 != 0), commit_copies();

        WarpAttention<Half, HEAD_SIZE> state(queries + piece.first_query * (HEAD_SIZE / 8), piece.heads);
#pragma unroll 1
        for (int i = warp(), stage = 0; i * TILE_TOKENS < piece.tokens; i += WARPS, stage = (stage + 1) % STAGES) {
            wait_copies<STAGES - 1>();
            state.add_tile(stage * STAGE_SLOTS, piece.tokens - i * TILE_TOKENS);
            fetch(upcoming, stage, true), commit_copies();
            upcoming = look_up(i + (STAGES + 1) * WARPS);
        }

        uint32_t* result = output + piece.first_query * (HEAD_SIZE / 2);
        const bool whole_line = piece.pieces_in_line == 1;
        auto store = [&](int pair, float even, float odd) {
            if (whole_line) {
                result[pair] = Bf16::pack(even, odd);
            } else {
                averages[p * PIECE_PAIRS + pair] = make_float2(even, odd);
            }
        };
        state.finish(store, log_totals + p * PIECE_HEADS, piece.heads);
        if (!whole_line && block_arrives_last(arrivals + piece.first_of_line, piece.pieces_in_line)) {
            merge<HEAD_SIZE>(reinterpret_cast<uint2*>(result),
                             reinterpret_cast<float4*>(averages + piece.first_of_line * PIECE_PAIRS),
                             log_totals + piece.first_of_line * PIECE_HEADS, piece.pieces_in_line, piece.heads);
        }
    }
}

#define ATTENTION(type, Half, HEAD_SIZE)                                                                         \
    KERNEL(attention_##type##_##HEAD_SIZE, THREADS, uint32_t* output, float2* averages, float* log_totals,       \
           uint32_t* arrivals, const uint4* queries, const half_bits* cache, const int* block_starts,            \
           const Piece* pieces, const int* tile_list, int kv_heads) {                                            \
        attend<Half, HEAD_SIZE>(output, averages, log_totals, arrivals, queries, cache, block_starts, pieces,    \
                                tile_list, kv_heads);                                                            \
    }

ATTENTION(bf16, Bf16, 64) ATTENTION(bf16, Bf16, 128) ATTENTION(f16, F16, 64) ATTENTION(f16, F16, 128)
