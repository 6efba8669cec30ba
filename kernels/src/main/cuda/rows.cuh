// The small kernels, which take each bf16 row alone. They wait on latency, so each issues its loads together.
#include "common.cuh"

// Applies f to the eight pairs of values in a and b.
template <typename F>
DEVICE uint4 zip(uint4 a, uint4 b, F f) {
    auto pair = [&](uint32_t x, uint32_t y) { return Bf16::pack(f(low(x), low(y)), f(high(x), high(y))); };
    return make_uint4(pair(a.x, b.x), pair(a.y, b.y), pair(a.z, b.z), pair(a.w, b.w));
}

DEVICE float squares(uint32_t pair) { return low(pair) * low(pair) + high(pair) * high(pair); }

DEVICE float sum_in_warp(float value) {
#pragma unroll
    for (int lanes = LANES / 2; lanes > 0; lanes /= 2) value += shuffle_xor(value, lanes);
    return value;
}

// sum = input + residual, and output = RMSNorm(sum). With no residual there is no sum. A block has a row, and a thread
// keeps 16 of its values in registers.
KERNEL(add_rmsnorm, 1024, uint4* output, uint4* sum, const uint4* input, const uint4* residual, const uint4* weights,
       int width, float epsilon) {
    const int vectors = width / 8;
    const int row = blockIdx.x * vectors;
    const int at[2] = {static_cast<int>(threadIdx.x), static_cast<int>(threadIdx.x + blockDim.x)};
    uint4 x[2] = {}, added[2] = {}, scales[2] = {};
    let_next_start();
#pragma unroll
    for (int i = 0; i < 2; i++) {
        if (at[i] < vectors) scales[i] = weights[at[i]];
    }
    wait_for_previous();
#pragma unroll
    for (int i = 0; i < 2; i++) {
        if (at[i] < vectors) x[i] = input[row + at[i]];
        if (at[i] < vectors && residual) added[i] = residual[row + at[i]];
    }

    float energy = 0;
#pragma unroll
    for (int i = 0; i < 2; i++) {
        x[i] = zip(x[i], added[i], [](float a, float b) { return a + b; });
        energy += squares(x[i].x) + squares(x[i].y) + squares(x[i].z) + squares(x[i].w);
    }
    energy = sum_in_warp(energy);
    float* by_warp = reinterpret_cast<float*>(shared_memory());
    if (lane() == 0) by_warp[warp()] = energy;
    __syncthreads();
    energy = sum_in_warp(lane() < static_cast<int>(blockDim.x) / LANES ? by_warp[lane()] : 0);

    const float inverse_rms = rsqrtf(__fdividef(energy, width) + epsilon);
#pragma unroll
    for (int i = 0; i < 2; i++) {
        if (at[i] < vectors) {
            if (residual) sum[row + at[i]] = x[i];
            output[row + at[i]] = zip(x[i], scales[i], [=](float a, float scale) { return a * inverse_rms * scale; });
        }
    }
}

// Takes [batch][gate, up][width]. A thread has eight outputs.
KERNEL(swiglu, THREADS, uint4* output, const uint4* gate_up, int batch, int width) {
    const int vectors = width / 8;
    const int i = thread_in_grid();
    let_next_start();
    wait_for_previous();
    if (i >= batch * vectors) return;
    gate_up += i + i / vectors * vectors;
    output[i] = zip(gate_up[0], gate_up[vectors],
                    [](float gate, float up) { return __fdividef(gate, 1 + fast_exp2(-gate * LOG2_E)) * up; });
}

// The first of the greatest values wins. NaN never does, and a row with no winner gives 0.
struct alignas(8) Best {
    float value;
    int index;

    DEVICE void consider(float other, int at) {
        if (other > value || (other == value && at < index)) value = other, index = at;
    }

    DEVICE void agree_in_warp() {
#pragma unroll
        for (int lanes = LANES / 2; lanes > 0; lanes /= 2) {
            const float other = shuffle_xor(value, lanes);
            consider(other, shuffle_xor(index, lanes));
        }
    }
};

// What one warp searches, as in GpuArgmax.java. A row may have an odd width, so its loads are of single values.
constexpr int ARGMAX_PART = 1024;

KERNEL(argmax_parts, THREADS, Best* bests, const half_bits* input, int batch, int width, int parts) {
    const int part = thread_in_grid() / LANES;
    let_next_start();
    wait_for_previous();
    if (part >= batch * parts) return;
    input += part / parts * width;
    const int start = part % parts * ARGMAX_PART + lane();
    float values[ARGMAX_PART / LANES];
#pragma unroll
    for (int i = 0; i < ARGMAX_PART / LANES; i++) {
        values[i] = start + i * LANES < width ? low(input[start + i * LANES]) : -INFINITY;
    }
    Best best = {-INFINITY, 0};
#pragma unroll
    for (int i = 0; i < ARGMAX_PART / LANES; i++) best.consider(values[i], start + i * LANES);
    best.agree_in_warp();
    if (lane() == 0) bests[part] = best;
}

// A warp a row.
KERNEL(argmax_merge, LANES, int* output, const Best* bests, int parts) {
    let_next_start();
    wait_for_previous();
    Best best = {-INFINITY, 0};
#pragma unroll 4
    for (int part = lane(); part < parts; part += LANES) {
        const Best other = bests[blockIdx.x * parts + part];
        best.consider(other.value, other.index);
    }
    best.agree_in_warp();
    if (lane() == 0) output[blockIdx.x] = best.index;
}
