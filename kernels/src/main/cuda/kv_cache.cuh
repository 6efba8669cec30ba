// The KV cache's layout, and the kernels that write it.
//
// The cache is [tile of 16 tokens][KV head][keys, then values]. Both are stored as the matrix instruction takes its
// second operand, so attention reads them 512 bytes to a warp and never transposes. A slot is tile * 16 + token.
#pragma once
#include "common.cuh"

constexpr int TILE_TOKENS = 16;

DEVICE size_t head_start(int tile, int kv_head, int kv_heads, int head_size) {
    return (static_cast<size_t>(tile) * kv_heads + kv_head) * 2 * TILE_TOKENS * head_size;
}

// A lane's 16 bytes are 8 neighbouring dimensions of one token.
DEVICE int key_place(int token, int d, int head_size) {
    const int fragment = token / 8 * (head_size / 32) + d / 32;
    return (fragment * LANES + token % 8 * 4 + d % 32 / 8) * 8 + d % 8;
}

// A lane's 16 bytes are tokens 2t, 2t + 1, 2t + 8 and 2t + 9, of dimension g and then of g + 8.
DEVICE int value_place(int token, int d, int head_size) {
    const int owner = d % 8 * 4 + token % 8 / 2;
    return TILE_TOKENS * head_size + (d / 16 * LANES + owner) * 8 + d % 16 / 8 * 4 + token / 8 * 2 + token % 2;
}

// Stores [tokens][kv_heads][head_size] keys and values that already have the cache's type. A thread an element.
KERNEL(kv_store, THREADS, half_bits* cache, const half_bits* keys, const half_bits* values, int first_slot, int tokens,
       int kv_heads, int head_size) {
    wait_for_previous();
    const int i = thread_in_grid();
    if (i >= tokens * kv_heads * head_size) return;
    const int to = first_slot + i / head_size / kv_heads;
    half_bits* head = cache + head_start(to / TILE_TOKENS, i / head_size % kv_heads, kv_heads, head_size);
    head[key_place(to % TILE_TOKENS, i % head_size, head_size)] = keys[i];
    head[value_place(to % TILE_TOKENS, i % head_size, head_size)] = values[i];
}

// Takes [batch][query heads, key heads, value heads][head_size]. Turns the queries and keys, and appends the keys and
// values. A thread has dimensions d and d + head_size / 2 of one head.
template <typename Half>
DEVICE void rope_append(half_bits* queries, half_bits* cache, const half_bits* qkv, const double* turns_per_position,
                        const int* positions, const int* slots, int batch, int heads, int kv_heads, int head_size) {
    const int half = head_size / 2;
    const int all_heads = heads + 2 * kv_heads;
    const int d = thread_in_grid() % half;
    const int head = thread_in_grid() / half % all_heads;
    const int row = thread_in_grid() / half / all_heads;
    let_next_start();
    if (row >= batch) return;

    // In f32, the angle would be off by 0.01 at a position of 100,000.
    const double turns = positions[row] * turns_per_position[d];
    float sine, cosine;
    sincospif(static_cast<float>(2 * (turns - floor(turns))), &sine, &cosine);
    const int to = slots[row];
    const int token = to % TILE_TOKENS;
    wait_for_previous();

    qkv += (row * all_heads + head) * head_size + d;
    const float x = low(qkv[0]), y = low(qkv[half]);
    const float turned_x = x * cosine - y * sine, turned_y = y * cosine + x * sine;
    if (head < heads) {
        queries += (row * heads + head) * head_size + d;
        queries[0] = narrow<Bf16>(turned_x);
        queries[half] = narrow<Bf16>(turned_y);
    } else if (head < heads + kv_heads) {
        cache += head_start(to / TILE_TOKENS, head - heads, kv_heads, head_size);
        cache[key_place(token, d, head_size)] = narrow<Half>(turned_x);
        cache[key_place(token, d + half, head_size)] = narrow<Half>(turned_y);
    } else {
        cache += head_start(to / TILE_TOKENS, head - heads - kv_heads, kv_heads, head_size);
        cache[value_place(token, d, head_size)] = narrow<Half>(x);
        cache[value_place(token, d + half, head_size)] = narrow<Half>(y);
    }
}

#define ROPE_APPEND(type, Half)                                                                                     \
    KERNEL(rope_append_##type, THREADS, half_bits* queries, half_bits* cache, const half_bits* qkv,                 \
           const double* turns, const int* positions, const int* slots, int batch, int heads, int kv_heads,         \
           int head_size) {                                                                                         \
        rope_append<Half>(queries, cache, qkv, turns, positions, slots, batch, heads, kv_heads, head_size);         \
    }

ROPE_APPEND(bf16, Bf16) ROPE_APPEND(f16, F16)
