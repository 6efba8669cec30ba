package dev.kneecap.kernels.cuda.driver;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One kernel, with a one-dimensional block. A launch's arguments must have the sizes that the driver reports. */
public final class DeviceFunction {
    // CUfunction_attribute.
    private static final int MAX_DYNAMIC_SHARED_BYTES = 8;
    private static final int SHARED_PERCENT = 9;

    // CUlaunchConfig starts with the grid's three sizes, the block's three, and the shared bytes.
    private static final int STREAM_AT = 32;
    private static final int ATTRIBUTES_AT = 40;
    private static final int ATTRIBUTE_COUNT_AT = 48;
    private static final int CONFIG_BYTES = 56;

    // CUlaunchAttribute.
    private static final int PROGRAMMATIC_STREAM_SERIALIZATION = 6;
    private static final int VALUE_AT = 8;
    private static final int ATTRIBUTE_BYTES = 72;

    private final CudaContext context;
    private final String name;
    private final long handle;
    private final int threads;
    private final int sharedBytes;
    private final boolean overlaps;
    private final List<Long> parameterSizes = new ArrayList<>();

    DeviceFunction(CudaContext context, long module, String name, int threads, int sharedBytes, boolean overlaps) {
        this.context = context;
        this.name = name;
        this.threads = threads;
        this.sharedBytes = sharedBytes;
        this.overlaps = overlaps;
        try (Arena arena = Arena.ofConfined()) {
            handle = context.call(DriverCall.FUNCTION, CudaDriver.OUT, module, arena.allocateFrom(name));
            MemorySegment offset = arena.allocate(JAVA_LONG);
            MemorySegment size = arena.allocate(JAVA_LONG);
            // The driver gives no count; it refuses the index after the last.
            while (context.driver.status(DriverCall.PARAMETER, handle, (long) parameterSizes.size(), offset, size)
                    == 0) {
                parameterSizes.add(size.get(JAVA_LONG, 0));
            }
        }
        context.call(DriverCall.SET_FUNCTION_ATTRIBUTE, handle, MAX_DYNAMIC_SHARED_BYTES, sharedBytes);
        // Kernels can share a multiprocessor only if they divide its memory between L1 and shared alike.
        context.call(DriverCall.SET_FUNCTION_ATTRIBUTE, handle, SHARED_PERCENT, 100);
    }

    /** Launches enough blocks for this many threads. */
    public void launchThreads(long count, Object... arguments) {
        launch(Math.toIntExact(Math.ceilDiv(count, threads)), arguments);
    }

    /** Each argument is a {@link DeviceBuffer}, an Integer or a Float. */
    public void launch(int blocks, Object... arguments) {
        try (Arena arena = Arena.ofConfined()) {
            List<MemorySegment> values =
                    Stream.of(arguments).map(each -> value(each, arena)).toList();
            List<Long> sizes = values.stream().map(MemorySegment::byteSize).toList();
            if (!sizes.equals(parameterSizes)) {
                throw new IllegalArgumentException(
                        name + " takes arguments of " + parameterSizes + " bytes, not " + sizes);
            }
            MemorySegment pointers = arena.allocate(ADDRESS, values.size());
            for (int i = 0; i < values.size(); i++) {
                pointers.setAtIndex(ADDRESS, i, values.get(i));
            }
            context.call(DriverCall.LAUNCH, config(blocks, arena), handle, pointers, MemorySegment.NULL);
        }
    }

    private static MemorySegment value(Object argument, Arena arena) {
        return switch (argument) {
            case DeviceBuffer buffer -> arena.allocateFrom(JAVA_LONG, buffer.address());
            case Integer number -> arena.allocateFrom(JAVA_INT, number);
            case Float number -> arena.allocateFrom(JAVA_FLOAT, number);
            default -> throw new IllegalArgumentException("a kernel cannot take a " + argument.getClass());
        };
    }

    private MemorySegment config(int blocks, Arena arena) {
        MemorySegment config = arena.allocate(CONFIG_BYTES, Long.BYTES);
        config.copyFrom(MemorySegment.ofArray(new int[] {blocks, 1, 1, threads, 1, 1, sharedBytes}));
        config.set(JAVA_LONG, STREAM_AT, context.stream);
        if (overlaps) {
            MemorySegment attribute = arena.allocate(ATTRIBUTE_BYTES, Long.BYTES);
            attribute.set(JAVA_INT, 0, PROGRAMMATIC_STREAM_SERIALIZATION);
            attribute.set(JAVA_INT, VALUE_AT, 1);
            config.set(ADDRESS, ATTRIBUTES_AT, attribute);
            config.set(JAVA_INT, ATTRIBUTE_COUNT_AT, 1);
        }
        return config;
    }
}
