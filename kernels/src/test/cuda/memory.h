// The stand-in's memory. It starts as NaN, and lies between fences that show a stray write.
#pragma once
#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

class Fenced {
public:
    explicit Fenced(size_t size) : size(size), lines((size + 2 * FENCE) / sizeof(Line) + 1) { poison(); }

    const size_t size;

    uint8_t* data() { return all() + FENCE; }
    void poison() { std::fill_n(all(), size + 2 * FENCE, 0xFF); }

    bool holds(const void* at, size_t bytes) {
        auto start = static_cast<const uint8_t*>(at);
        return start >= data() && start + bytes <= data() + size;
    }

    bool intact() {
        auto whole = [](uint8_t* fence) { return std::count(fence, fence + FENCE, 0xFF) == FENCE; };
        return whole(all()) && whole(data() + size);
    }

private:
    static constexpr long FENCE = 4096;
    struct alignas(256) Line {
        uint8_t bytes[256];
    };
    std::vector<Line> lines;

    uint8_t* all() { return reinterpret_cast<uint8_t*>(lines.data()); }
};

struct Allocation : Fenced {
    using Fenced::Fenced;

    // The contents before the present run of overlapping kernels: all that one may count on until it waits.
    std::vector<uint8_t> settled = std::vector<uint8_t>(size, 0xFF);
};

inline std::map<const void*, Allocation*> allocations;
inline Fenced* block_memory;

inline bool on_device(const void* at, size_t bytes) {
    auto after = allocations.upper_bound(at);
    return after != allocations.begin() && std::prev(after)->second->holds(at, bytes);
}
