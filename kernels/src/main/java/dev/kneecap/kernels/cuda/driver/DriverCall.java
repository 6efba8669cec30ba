package dev.kneecap.kernels.cuda.driver;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;

/** The driver's functions, under the names that {@code cuda.h} gives them. A test compares each with that header. */
enum DriverCall {
    ERROR_STRING("cuGetErrorString", "ip"),
    INIT("cuInit", "i"),
    DEVICE("cuDeviceGet", "pi"),
    DEVICE_NAME("cuDeviceGetName", "pii"),
    DEVICE_ATTRIBUTE("cuDeviceGetAttribute", "pii"),
    RETAIN_CONTEXT("cuDevicePrimaryCtxRetain", "pi"),
    RELEASE_CONTEXT("cuDevicePrimaryCtxRelease_v2", "i"),
    SET_CONTEXT("cuCtxSetCurrent", "l"),
    LOAD_MODULE("cuModuleLoadData", "pp"),
    UNLOAD_MODULE("cuModuleUnload", "l"),
    FUNCTION("cuModuleGetFunction", "plp"),
    SET_FUNCTION_ATTRIBUTE("cuFuncSetAttribute", "lii"),
    PARAMETER("cuFuncGetParamInfo", "llpp"),
    LAUNCH("cuLaunchKernelEx", "plpp"),
    MEMORY("cuMemGetInfo_v2", "pp"),
    ALLOCATE("cuMemAlloc_v2", "pl"),
    FREE("cuMemFree_v2", "l"),
    UPLOAD("cuMemcpyHtoDAsync_v2", "lpll"),
    DOWNLOAD("cuMemcpyDtoHAsync_v2", "plll"),
    COPY("cuMemcpyDtoDAsync_v2", "llll"),
    FILL("cuMemsetD8Async", "lbll"),
    CREATE_STREAM("cuStreamCreate", "pi"),
    DESTROY_STREAM("cuStreamDestroy_v2", "l"),
    SYNCHRONIZE("cuStreamSynchronize", "l"),
    BEGIN_CAPTURE("cuStreamBeginCapture_v2", "li"),
    END_CAPTURE("cuStreamEndCapture", "lp"),
    INSTANTIATE_GRAPH("cuGraphInstantiateWithFlags", "pll"),
    LAUNCH_GRAPH("cuGraphLaunch", "ll"),
    DESTROY_GRAPH("cuGraphDestroy", "l"),
    DESTROY_EXECUTABLE("cuGraphExecDestroy", "l"),
    CREATE_EVENT("cuEventCreate", "pi"),
    DESTROY_EVENT("cuEventDestroy_v2", "l"),
    RECORD_EVENT("cuEventRecord", "ll"),
    ELAPSED("cuEventElapsedTime_v2", "pll");

    final String symbol;

    /** A letter each: a host pointer, a byte, an int or enum, or a long (a size, handle or device address). */
    final String parameters;

    DriverCall(String symbol, String parameters) {
        this.symbol = symbol;
        this.parameters = parameters;
    }

    FunctionDescriptor descriptor() {
        return FunctionDescriptor.of(
                JAVA_INT,
                parameters
                        .chars()
                        .mapToObj(letter -> switch (letter) {
                            case 'p' -> ADDRESS;
                            case 'b' -> JAVA_BYTE;
                            case 'i' -> JAVA_INT;
                            default -> JAVA_LONG;
                        })
                        .toArray(MemoryLayout[]::new));
    }
}
