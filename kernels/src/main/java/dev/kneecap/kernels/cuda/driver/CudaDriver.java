package dev.kneecap.kernels.cuda.driver;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The driver's library. Every call's status is checked. */
@SuppressWarnings("restricted")
final class CudaDriver {
    /** Stands for the pointer through which a call gives its result. */
    static final Object OUT = new Object();

    private static final int LONGEST_MESSAGE = 4096;

    private final Map<DriverCall, MethodHandle> handles = new EnumMap<>(DriverCall.class);

    CudaDriver(String library) {
        SymbolLookup symbols;
        try {
            symbols = SymbolLookup.libraryLookup(library, Arena.global());
        } catch (IllegalArgumentException _) {
            throw new CudaException("no NVIDIA driver was found (" + library + " cannot be loaded)");
        }
        for (DriverCall call : DriverCall.values()) {
            MemorySegment function = symbols.find(call.symbol)
                    .orElseThrow(() -> new CudaException(
                            library + " has no " + call.symbol + "; the driver must be one for CUDA 12.8 or later"));
            handles.put(call, Linker.nativeLinker().downcallHandle(function, call.descriptor()));
        }
    }

    /** Gives what was written through {@link #OUT}; an int or a float is in the low half. */
    long call(DriverCall call, Object... arguments) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment out = arena.allocate(JAVA_LONG);
            int status = status(
                    call,
                    Stream.of(arguments)
                            .map(each -> each.equals(OUT) ? out : each)
                            .toArray());
            if (status != 0) {
                throw new CudaException(
                        call.symbol + " failed: " + describe(status, arena) + " (CUDA error " + status + ")");
            }
            return out.get(JAVA_LONG, 0);
        }
    }

    int status(DriverCall call, Object... arguments) {
        try {
            return (int) Objects.requireNonNull(handles.get(call)).invokeWithArguments(arguments);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError("a native function cannot throw", e);
        }
    }

    private String describe(int status, Arena arena) {
        MemorySegment text = arena.allocate(JAVA_LONG);
        return status(DriverCall.ERROR_STRING, status, text) == 0
                ? MemorySegment.ofAddress(text.get(JAVA_LONG, 0))
                        .reinterpret(LONGEST_MESSAGE)
                        .getString(0)
                : "no reason given";
    }
}
