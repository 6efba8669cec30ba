// A stand-in for libcuda, for tests only. It runs the kernels' own source on the CPU, and refuses what a driver would.
// Its clock counts operations, so none of its times says anything about a GPU.
#include "driver_api.h"
#include "instructions.h"
#include "kernels.cu"

#pragma GCC visibility push(default)
extern "C" {
// Tests set these to choose the device, and read them to see what was left behind.
int stand_in_devices = 1, stand_in_major = 9, stand_in_multiprocessors = 3, stand_in_live_objects = 0;
}
#pragma GCC visibility pop

using Operation = std::function<void()>;
struct CUctx_st {};
struct CUmod_st {};
struct CUfunc_st {
    Kernel* kernel;
    unsigned shared_limit = 48 << 10;
};
struct CUevent_st { double ms = NAN; };
struct CUgraph_st { std::vector<Operation> operations; };
struct CUgraphExec_st : CUgraph_st {};
struct CUstream_st {};

namespace {

constexpr double MS_PER_OPERATION = 0.25;
constexpr size_t MEMORY_BYTES = size_t{1} << 30;

// An H100's, or the least of any supported GPU.
int max_shared_bytes() { return (stand_in_major == 9 ? 227 : 99) << 10; }

struct Failure {
    CUresult code;
    std::string what;
};

CUctx_st primary;
thread_local CUcontext current;
CUgraph capturing;
double clock_ms;
bool after_kernel;
std::string last_failure;

void require(bool condition, const char* what, CUresult code = CUDA_ERROR_INVALID_VALUE) {
    if (!condition) throw Failure{code, what};
}

template <typename F>
CUresult attempt(F call) try {
    call();
    return CUDA_SUCCESS;
} catch (const Failure& failure) {
    last_failure = failure.what;
    return failure.code;
}

template <typename F>
CUresult in_context(F call) {
    return attempt([&] { require(current, "no current context", CUDA_ERROR_INVALID_CONTEXT), call(); });
}

template <typename F>
CUresult outside_capture(F call) {
    return in_context([&] {
        require(!capturing, "not allowed in a capture", CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
        call();
    });
}

template <typename T>
CUresult create(T** handle, T value = {}) {
    return in_context([&] { *handle = new T(value), stand_in_live_objects++; });
}

template <typename T>
CUresult destroy(T* handle) {
    return in_context([&] { delete handle, stand_in_live_objects--; });
}

void* device(CUdeviceptr address, size_t bytes) {
    require(on_device(reinterpret_cast<void*>(address), bytes), "outside device memory");
    return reinterpret_cast<void*>(address);
}

void enqueue(CUstream stream, Operation operation) {
    require(stream, "the default stream");
    if (capturing) return capturing->operations.push_back(operation);
    operation();
    clock_ms += MS_PER_OPERATION;
}

void enqueue_copy(CUstream stream, void* to, const void* from, size_t bytes) {
    enqueue(stream, [=] { memcpy(to, from, bytes), after_kernel = false; });
}

void swap_settled() {
    for (auto [_, each] : allocations) std::swap_ranges(each->settled.begin(), each->settled.end(), each->data());
}

// The first and last blocks of an overlapping kernel start on memory that the kernels before it have not yet written.
void run(const CUlaunchConfig& config, bool overlaps, const Operation& kernel) {
    if (!overlaps || !after_kernel) {
        for (auto [_, each] : allocations) std::copy_n(each->data(), each->size, each->settled.begin());
    }
    after_kernel = true;
    Fenced shared(config.sharedMemBytes);
    block_memory = &shared;
    gridDim.x = config.gridDimX;
    Block block(config.blockDimX, kernel);
    bool early = false, waited = false;
    auto catch_up = [&] {
        if (early) swap_settled(), early = false;
    };
    for (unsigned i = 0; i < config.gridDimX; i++) {
        shared.poison();
        if (overlaps && (i == 0 || i == config.gridDimX - 1)) swap_settled(), early = true;
        try {
            block.run(i, [&] { catch_up(), waited = true; });
        } catch (const std::runtime_error& fault) {
            catch_up();
            throw Failure{CUDA_ERROR_LAUNCH_FAILED, fault.what()};
        }
        catch_up();
        require(shared.intact(), "a write outside shared memory", CUDA_ERROR_LAUNCH_FAILED);
    }
    require(waited, "no block waited for the kernel before", CUDA_ERROR_LAUNCH_FAILED);
    for (auto [_, each] : allocations) {
        require(each->intact(), "a write outside device memory", CUDA_ERROR_LAUNCH_FAILED);
    }
}

}  // namespace

#define API extern "C" __attribute__((visibility("default"))) CUresult

API cuGetErrorString(CUresult, const char** text) { return *text = last_failure.c_str(), CUDA_SUCCESS; }

API cuInit(unsigned flags) {
    return attempt([&] {
        require(flags == 0, "flags");
        require(stand_in_devices > 0, "no CUDA-capable device is detected", CUDA_ERROR_NO_DEVICE);
    });
}

API cuDeviceGet(CUdevice* handle, int ordinal) {
    return attempt([&] { require(ordinal == 0, "ordinal"), *handle = 0; });
}

API cuDeviceGetName(char* name, int length, CUdevice) {
    return snprintf(name, length, "a CPU stand-in (not a GPU)"), CUDA_SUCCESS;
}

API cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
    const std::map<CUdevice_attribute, int> known = {
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, stand_in_multiprocessors},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, max_shared_bytes()},
        {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 4096},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, stand_in_major},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0}};
    return attempt([&] { require(known.count(attribute), "attribute"), *value = known.at(attribute); });
}

API cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) {
    return *context = &primary, stand_in_live_objects++, CUDA_SUCCESS;
}

API cuDevicePrimaryCtxRelease_v2(CUdevice) { return current = nullptr, stand_in_live_objects--, CUDA_SUCCESS; }

API cuCtxSetCurrent(CUcontext context) {
    return attempt([&] { require(context == &primary, "context"), current = context; });
}

API cuModuleLoadData(CUmodule* module, const void*) { return create(module); }
API cuModuleUnload(CUmodule module) { return destroy(module); }

API cuModuleGetFunction(CUfunction* function, CUmodule, const char* name) {
    static std::map<std::string, CUfunc_st> functions;
    return outside_capture([&] {
        require(kernels.count(name), "named symbol not found", CUDA_ERROR_NOT_FOUND);
        *function = &functions.try_emplace(name, CUfunc_st{&kernels[name]}).first->second;
    });
}

API cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    return in_context([&] {
        const bool limit = attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        require(limit || attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, "attribute");
        require(value >= 0 && value <= (limit ? max_shared_bytes() : 100), "value");
        if (limit) function->shared_limit = value;
    });
}

API cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* size) {
    const auto& sizes = function->kernel->parameter_sizes;
    return in_context([&] { require(offset && index < sizes.size(), "index"), *offset = 0, *size = sizes[index]; });
}

API cuLaunchKernelEx(const CUlaunchConfig* given, CUfunction function, void** arguments, void** extra) {
    return in_context([&] {
        const CUlaunchConfig config = *given;
        require(!extra && config.gridDimY * config.gridDimZ * config.blockDimY * config.blockDimZ == 1, "not 1-D");
        require(config.gridDimX > 0 && config.blockDimX > 0 && config.blockDimX % 32 == 0, "launch shape");
        require(config.blockDimX <= function->kernel->max_threads, "over the launch bounds");
        require(config.sharedMemBytes <= function->shared_limit, "over the shared memory limit");
        const bool overlaps = config.numAttrs > 0;
        require(!overlaps || (config.numAttrs == 1 && stand_in_major >= 9 &&
                              config.attrs->id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION &&
                              config.attrs->value.programmaticStreamSerializationAllowed == 1),
                "launch attribute");
        enqueue(config.hStream, [=, kernel = function->kernel->bind(arguments)] { run(config, overlaps, kernel); });
    });
}

API cuMemGetInfo_v2(size_t* free, size_t* total) { return in_context([&] { *free = *total = MEMORY_BYTES; }); }

API cuMemAlloc_v2(CUdeviceptr* address, size_t bytes) {
    return outside_capture([&] {
        require(bytes > 0, "no bytes");
        require(bytes <= MEMORY_BYTES, "out of memory", CUDA_ERROR_OUT_OF_MEMORY);
        auto allocation = new Allocation(bytes);
        allocations[allocation->data()] = allocation;
        *address = reinterpret_cast<CUdeviceptr>(allocation->data());
        stand_in_live_objects++;
    });
}

API cuMemFree_v2(CUdeviceptr address) {
    auto found = allocations.extract(reinterpret_cast<void*>(address));
    return found ? destroy(found.mapped()) : CUDA_ERROR_INVALID_VALUE;
}

API cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
    return outside_capture([&] { enqueue_copy(stream, device(to, bytes), from, bytes); });
}

API cuMemcpyDtoHAsync_v2(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return outside_capture([&] { enqueue_copy(stream, to, device(from, bytes), bytes); });
}

API cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return in_context([&] { enqueue_copy(stream, device(to, bytes), device(from, bytes), bytes); });
}

API cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
    return in_context([&] {
        enqueue(stream, [=, at = device(to, bytes)] { memset(at, value, bytes), after_kernel = false; });
    });
}

API cuStreamCreate(CUstream* stream, unsigned flags) {
    return flags == CU_STREAM_NON_BLOCKING ? create(stream) : CUDA_ERROR_INVALID_VALUE;
}
API cuStreamDestroy_v2(CUstream stream) { return destroy(stream); }
API cuStreamSynchronize(CUstream) { return outside_capture([] { after_kernel = false; }); }

API cuStreamBeginCapture_v2(CUstream, CUstreamCaptureMode mode) {
    return !capturing && mode == CU_STREAM_CAPTURE_MODE_THREAD_LOCAL ? create(&capturing) : CUDA_ERROR_INVALID_VALUE;
}

API cuStreamEndCapture(CUstream, CUgraph* graph) {
    return in_context([&] { require(capturing, "no capture"), *graph = capturing, capturing = nullptr; });
}

API cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long) {
    return create(executable, CUgraphExec_st{*graph});
}
API cuGraphDestroy(CUgraph graph) { return destroy(graph); }
API cuGraphExecDestroy(CUgraphExec executable) { return destroy(executable); }

API cuGraphLaunch(CUgraphExec executable, CUstream stream) {
    return outside_capture([&] {
        after_kernel = false;
        for (const Operation& operation : executable->operations) enqueue(stream, operation);
    });
}

API cuEventCreate(CUevent* event, unsigned flags) { return flags == 0 ? create(event) : CUDA_ERROR_INVALID_VALUE; }
API cuEventDestroy_v2(CUevent event) { return destroy(event); }
API cuEventRecord(CUevent event, CUstream) { return outside_capture([&] { event->ms = clock_ms; }); }

API cuEventElapsedTime_v2(float* ms, CUevent start, CUevent end) {
    return in_context([&] { require(end->ms >= start->ms, "events not recorded"), *ms = end->ms - start->ms; });
}
