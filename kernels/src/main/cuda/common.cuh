// Indices, bf16 values, and the queue through which the large kernels read memory.
#pragma once

constexpr int LANES = 32;
constexpr int WARPS = 4;
constexpr int THREADS = WARPS * LANES;
constexpr float LOG2_E = 1.44269504f;

// The bits of a bf16 activation, or of a cached element of either type.
using half_bits = uint16_t;

DEVICE int lane() { return threadIdx.x % LANES; }
DEVICE int warp() { return threadIdx.x / LANES; }
DEVICE int thread_in_grid() { return blockIdx.x * blockDim.x + threadIdx.x; }

// A lane's place in a matrix fragment: g and t in ptx.cuh.
DEVICE int quad() { return lane() / 4; }
DEVICE int in_quad() { return lane() % 4; }

DEVICE float low(uint32_t bf16_pair) { return __uint_as_float(bf16_pair << 16); }
DEVICE float high(uint32_t bf16_pair) { return __uint_as_float(bf16_pair & 0xFFFF0000u); }

template <typename Half>
DEVICE half_bits narrow(float value) {
    return static_cast<half_bits>(Half::pack(value, 0));
}

DEVICE float4 scaled(float4 v, float first, float second) {
    return make_float4(v.x * first, v.y * first, v.z * second, v.w * second);
}

DEVICE float4 plus(float4 a, float4 b) { return make_float4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w); }

// Each lane has its own 16-byte slots of shared memory. It copies its fragments into them many steps ahead, and later
// reads only those. So bytes in flight cost no registers, and a main loop needs no barrier.
DEVICE uint4* slot(int index) { return shared_memory() + index * THREADS + threadIdx.x; }

// When the loop is over, the same slots carry each warp's sums to the others, across a barrier.
DEVICE void publish(int index, float4 sums) { *reinterpret_cast<float4*>(slot(index)) = sums; }

DEVICE float4 published(int index, int by_warp) {
    return reinterpret_cast<float4*>(shared_memory())[index * THREADS + by_warp * LANES + lane()];
}
