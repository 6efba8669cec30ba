// What ptx.cuh and the CUDA compiler give the kernels, for a CPU. The layouts are those of the PTX manual.
#pragma once
#include <cmath>
#include <cstring>
#include <string>
#include <utility>

#include "block.h"
#include "memory.h"

struct Kernel {
    unsigned max_threads;
    std::vector<size_t> parameter_sizes;
    std::function<std::function<void()>(void** arguments)> bind;
};
inline std::map<std::string, Kernel> kernels;

// A launch copies its arguments, as the driver does.
template <typename... P, size_t... I>
std::function<void()> with_arguments(void (*body)(P...), void** given, std::index_sequence<I...>) {
    return std::bind(body, *static_cast<P*>(given[I])...);
}

template <typename... P>
bool declare(const char* name, unsigned max_threads, void (*body)(P...)) {
    auto bind = [body](void** given) { return with_arguments(body, given, std::index_sequence_for<P...>()); };
    kernels[name] = {max_threads, {sizeof(P)...}, bind};
    return true;
}

#define KERNEL(name, threads, ...)                                    \
    static void name(__VA_ARGS__);                                    \
    static const bool name##_declared = declare(#name, threads, name); \
    static void name(__VA_ARGS__)
#define DEVICE inline

struct alignas(8) uint2 { uint32_t x, y; };
struct alignas(16) uint4 { uint32_t x, y, z, w; };
struct alignas(8) float2 { float x, y; };
struct alignas(16) float4 { float x, y, z, w; };
inline uint2 make_uint2(uint32_t x, uint32_t y) { return {x, y}; }
inline uint4 make_uint4(uint32_t x, uint32_t y, uint32_t z, uint32_t w) { return {x, y, z, w}; }
inline float2 make_float2(float x, float y) { return {x, y}; }
inline float4 make_float4(float x, float y, float z, float w) { return {x, y, z, w}; }

using std::min;
inline float __uint_as_float(uint32_t bits) { return __builtin_bit_cast(float, bits); }
inline float __fdividef(float x, float y) { return x / y; }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline float fast_exp2(float x) { return x < -126 ? 0 : exp2f(x); }
inline void sincospif(float x, float* sine, float* cosine) { *sine = sin(M_PI * x), *cosine = cos(M_PI * x); }

inline void __syncthreads() { Block::running->pause(Lane::AT_BARRIER); }
inline void wait_for_previous() { Block::running->pause(Lane::AT_PREVIOUS_KERNEL); }
inline void let_next_start() {}
inline uint4* shared_memory() { return reinterpret_cast<uint4*>(block_memory->data()); }

inline void with_warp(void* operands, WarpInstruction instruction) {
    Block::running->lane().operands = operands;
    Block::running->lane().instruction = instruction;
    Block::running->pause(Lane::AT_INSTRUCTION);
}

template <typename T>
T shuffle_xor(T value, int lanes) {
    struct Operands { T given, taken; int lanes; } mine{value, {}, lanes};
    with_warp(&mine, [](void* const* all) {
        auto of = [&](int lane) { return static_cast<Operands*>(all[lane]); };
        for (int lane = 0; lane < 32; lane++) of(lane)->taken = of(lane ^ of(lane)->lanes)->given;
    });
    return mine.taken;
}

// A 16-bit float with this many bits after the point.
template <int FRACTION>
struct Half {
    static constexpr int BIAS = (1 << (14 - FRACTION)) - 1;
    static constexpr uint32_t INFINITE = 0x7FFF >> FRACTION << FRACTION;

    static uint32_t encode(float value) {
        if (std::isnan(value)) return 0x7FFF;
        const int exponent = std::clamp(ilogbf(value), 1 - BIAS, BIAS + 1);
        const double code = rint(ldexp(fabs(value), FRACTION - exponent)) + ((exponent + BIAS - 1) << FRACTION);
        return (std::signbit(value) ? 0x8000 : 0) | static_cast<uint32_t>(min<double>(code, INFINITE));
    }

    static float decode(uint32_t code) {
        const uint32_t size = code & 0x7FFF;
        const float value = size > INFINITE    ? NAN
                            : size == INFINITE ? INFINITY
                                               : __uint_as_float(size << (23 - FRACTION)) * powf(2, 127 - BIAS);
        return code & 0x8000 ? -value : value;
    }

    static uint32_t pack(float low, float high) { return encode(low) | encode(high) << 16; }

    // mma.m16n8k16, element by element as the manual numbers them.
    static void mma(float4& c, uint4 a, uint32_t b0, uint32_t b1) {
        struct Operands { uint32_t a[4], b[2]; float c[4]; } mine{{a.x, a.y, a.z, a.w}, {b0, b1}, {c.x, c.y, c.z, c.w}};
        with_warp(&mine, [](void* const* all) {
            float a[16][16], b[16][8];
            for (int lane = 0; lane < 32; lane++) {
                const Operands& its = *static_cast<Operands*>(all[lane]);
                const int group = lane >> 2, thread = lane % 4;
                for (int i = 0; i < 8; i++) {
                    const int row = i < 2 || (i >= 4 && i < 6) ? group : group + 8;
                    a[row][thread * 2 + (i & 1) + (i >= 4 ? 8 : 0)] = decode(its.a[i / 2] >> i % 2 * 16);
                }
                for (int i = 0; i < 4; i++) {
                    b[thread * 2 + (i & 1) + (i >= 2 ? 8 : 0)][group] = decode(its.b[i / 2] >> i % 2 * 16);
                }
            }
            for (int lane = 0; lane < 32; lane++) {
                for (int i = 0; i < 4; i++) {
                    const int row = (lane >> 2) + (i >= 2 ? 8 : 0), column = lane % 4 * 2 + (i & 1);
                    float sum = 0;
                    for (int k = 0; k < 16; k++) sum += a[row][k] * b[k][column];
                    static_cast<Operands*>(all[lane])->c[i] += sum;
                }
            }
        });
        c = {mine.c[0], mine.c[1], mine.c[2], mine.c[3]};
    }
};
using Bf16 = Half<7>;
using F16 = Half<10>;

inline bool block_arrives_last(uint32_t* counter, uint32_t blocks) {
    __syncthreads();
    if (threadIdx.x == 0) *counter = *counter + 1 < blocks ? *counter + 1 : 0;
    __syncthreads();
    return *counter == 0;
}

// A copy spoils its destination at once, and lands as late as it may.
inline void copy_async(uint4* shared, const uint4* global, bool wanted) {
    if (!wanted) return;
    if (!on_device(global, sizeof(uint4))) Block::running->fault("a copy reads outside device memory");
    if (!block_memory->holds(shared, sizeof(uint4))) Block::running->fault("a copy writes outside shared memory");
    if (reinterpret_cast<uintptr_t>(global) % sizeof(uint4) != 0) Block::running->fault("a copy is misaligned");
    // Its source is read now, as it may be on a GPU: a copy that starts before the wait must see the older memory.
    Copy copy{shared, {}};
    memcpy(copy.bytes, global, sizeof copy.bytes);
    Block::running->lane().copies.back().push_back(copy);
    memset(shared, 0xFF, sizeof(uint4));
}

inline void commit_copies() { Block::running->lane().copies.emplace_back(); }

template <int PENDING>
void wait_copies() {
    auto& groups = Block::running->lane().copies;
    for (; groups.size() > PENDING + 1; groups.erase(groups.begin())) {
        for (const Copy& copy : groups.front()) memcpy(copy.to, copy.bytes, sizeof copy.bytes);
    }
}
