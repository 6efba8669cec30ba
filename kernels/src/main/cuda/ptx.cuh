// All that the kernels ask of the hardware. The tests replace this one file to run the others on a CPU.
#include <math.h>
#include <stdint.h>

#define KERNEL(name, threads, ...) extern "C" __global__ void __launch_bounds__(threads) name(__VA_ARGS__)
#define DEVICE __device__ __forceinline__

// c += a b, for a warp's 16x16 a, 16x8 b and 16x8 c. With g = lane / 4 and t = lane % 4, a lane holds:
//   a.x, a.y: row g and row g + 8, at columns 2t and 2t + 1;  a.z, a.w: the same rows, 8 columns on
//   b0: column g, at rows 2t and 2t + 1;                      b1: 8 rows on
//   c.x, c.y: row g, at columns 2t and 2t + 1;                c.z, c.w: row g + 8
#define HALF_TYPE(Name, type)                                                                  \
    struct Name {                                                                              \
        static DEVICE uint32_t pack(float low, float high) {                                   \
            uint32_t pair;                                                                     \
            asm("cvt.rn." type "x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));       \
            return pair;                                                                       \
        }                                                                                      \
        static DEVICE void mma(float4& c, uint4 a, uint32_t b0, uint32_t b1) {                 \
            asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 "        \
                         "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"     \
                         : "+f"(c.x), "+f"(c.y), "+f"(c.z), "+f"(c.w)                          \
                         : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));          \
        }                                                                                      \
    };

HALF_TYPE(Bf16, "bf16")
HALF_TYPE(F16, "f16")

DEVICE float fast_exp2(float x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

template <typename T>
DEVICE T shuffle_xor(T value, int lanes) {
    return __shfl_xor_sync(0xFFFFFFFF, value, lanes);
}

DEVICE uint4* shared_memory() {
    extern __shared__ uint4 dynamic_shared[];
    return dynamic_shared;
}

// The condition is inside, since the compiler would move the address arithmetic into a branch, and repeat it in each.
DEVICE void copy_async(uint4* shared, const uint4* global, bool wanted) {
    uint32_t to = static_cast<uint32_t>(__cvta_generic_to_shared(shared));
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p cp.async.cg.shared.global [%0], [%1], 16; }"
                 :
                 : "r"(to), "l"(__cvta_generic_to_global(global)), "r"(static_cast<int>(wanted))
                 : "memory");
}

// Closes a group of this lane's copies, which may be empty.
DEVICE void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

// Waits for all of this lane's groups but the newest PENDING.
template <int PENDING>
DEVICE void wait_copies() {
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
}

// From Hopper on, a kernel starts while the one before it still runs. Until wait_for_previous() it writes nothing, and
// reads only what no running kernel writes. No pointer is __restrict__, which would let loads move above the wait.
DEVICE void let_next_start() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

DEVICE void wait_for_previous() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Counts the block in, at a counter that `blocks` blocks share. The last to come gets true, sees all that the others wrote
// before they came, and leaves the counter at 0 again.
DEVICE bool block_arrives_last(uint32_t* counter, uint32_t blocks) {
    uint32_t before = 0;
    __syncthreads();
    if (threadIdx.x == 0) {
        asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                     : "=r"(before)
                     : "l"(__cvta_generic_to_global(counter)), "r"(blocks - 1)
                     : "memory");
    }
    return __syncthreads_or(threadIdx.x == 0 && before == blocks - 1);
}
