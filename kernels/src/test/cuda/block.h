// Runs one thread block on a CPU. Each lane is a user-level thread with a stack of its own.
//
// A warp runs as far ahead of the others as the barriers let it, and blocks take their warps and lanes in opposite
// orders in turn. So a missing barrier gives a wrong result on every run.
#pragma once
#include <setjmp.h>
#include <ucontext.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <stdexcept>
#include <vector>

struct Index {
    unsigned x;
};
inline Index threadIdx, blockIdx, blockDim, gridDim;

// Does an instruction for a whole warp, given each lane's operands.
using WarpInstruction = void (*)(void* const* operands);

struct Copy {
    void* to;
    char bytes[16];
};

struct Lane {
    enum State { READY, AT_INSTRUCTION, AT_BARRIER, AT_PREVIOUS_KERNEL, DONE, FAULTED };
    static constexpr size_t STACK_BYTES = 64 << 10;

    State state = READY;
    WarpInstruction instruction = nullptr;
    void* operands = nullptr;
    std::vector<std::vector<Copy>> copies;  // oldest group first; the last is open
    bool started = false;
    jmp_buf place;
    std::unique_ptr<char[]> stack{new char[STACK_BYTES]};
};

class Block {
public:
    static inline Block* running;
    std::vector<Lane> lanes;

    Block(unsigned threads, std::function<void()> kernel) : lanes(threads), kernel(std::move(kernel)) {}

    Lane& lane() { return lanes[threadIdx.x]; }

    // Called by a lane, to stop until the others catch up.
    void pause(Lane::State why) {
        lane().state = why;
        if (!_setjmp(lane().place)) _longjmp(scheduler, 1);
    }

    void fault(const char* what) {
        reason = what;
        pause(Lane::FAULTED);
    }

    // `waited` is called once the block can go no further without the kernel before it.
    void run(unsigned index, const std::function<void()>& waited) {
        running = this;
        blockIdx.x = index;
        blockDim.x = lanes.size();
        for (Lane& each : lanes) each.state = Lane::READY, each.copies.assign(1, {});
        const unsigned warps = lanes.size() / 32;
        for (;;) {
            for (unsigned i = 0; i < warps; i++) run_warp(index % 2 ? warps - 1 - i : i);
            if (release(Lane::AT_PREVIOUS_KERNEL)) {
                waited();
            } else if (!release(Lane::AT_BARRIER)) {
                return;
            }
        }
    }

private:
    std::function<void()> kernel;
    jmp_buf scheduler;
    const char* reason = nullptr;

    bool release(Lane::State from) {
        bool any = false;
        for (Lane& each : lanes) {
            if (each.state == from) each.state = Lane::READY, any = true;
        }
        return any;
    }

    void run_warp(unsigned warp) {
        Lane* first = &lanes[warp * 32];
        for (;;) {
            void* operands[32];
            int waiting = 0, alike = 0;
            for (unsigned i = 0; i < 32; i++) resume(warp * 32 + (blockIdx.x % 2 ? 31 - i : i));
            for (unsigned i = 0; i < 32; i++) {
                waiting += first[i].state == Lane::AT_INSTRUCTION;
                alike += first[i].instruction == first->instruction;
                operands[i] = first[i].operands;
            }
            if (waiting == 0) return;
            if (waiting < 32 || alike < 32) throw std::runtime_error("only part of a warp reached a shuffle or an mma");
            first->instruction(operands);
            for (unsigned i = 0; i < 32; i++) first[i].state = Lane::READY;
        }
    }

    // A context only gives a lane its stack. After that it jumps, which needs no system call.
    void resume(unsigned thread) {
        threadIdx.x = thread;
        if (lane().state != Lane::READY) return;
        if (!_setjmp(scheduler)) {
            if (lane().started) _longjmp(lane().place, 1);
            lane().started = true;
            ucontext_t context;
            getcontext(&context);
            context.uc_stack.ss_sp = lane().stack.get();
            context.uc_stack.ss_size = Lane::STACK_BYTES;
            context.uc_link = nullptr;
            makecontext(&context, serve, 0);
            setcontext(&context);
        }
        if (lane().state == Lane::FAULTED) throw std::runtime_error(reason);
    }

    static void serve() {
        for (;;) {
            running->kernel();
            running->pause(Lane::DONE);
        }
    }
};
