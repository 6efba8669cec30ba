package dev.kneecap.kernels.cuda.driver;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;

/**
 * The first visible GPU, with the kernels loaded. All its work goes in order on one stream, and it serves one caller at
 * a time. Launches and copies on the device return at once; {@link #upload} and {@link #download} wait.
 */
public final class CudaDevice implements AutoCloseable {
    /** The system property that names the driver's library. */
    public static final String DRIVER = "kneecap.cuda.driver";

    /** The system property that, as {@code false}, keeps a kernel from starting until the one before it has ended. */
    public static final String OVERLAP = "kneecap.cuda.overlap";

    // CUdevice_attribute.
    private static final int MULTIPROCESSORS = 16;
    private static final int L2_BYTES = 38;
    private static final int MAJOR = 75;
    private static final int MINOR = 76;
    private static final int SHARED_BYTES = 97;

    private static final int AMPERE = 80;
    private static final int HOPPER = 90;
    private static final int LONGEST_NAME = 256;

    /** That of the driver's own allocations. */
    private static final int ALIGNMENT = 256;

    /**
     * What the driver says of the device.
     *
     * @param capability such as 90 for sm_90
     * @param sharedBytes the most shared memory that a block may have
     * @param overlaps whether a kernel starts while the one before it ends (programmatic dependent launch)
     */
    public record Properties(
            String name, int capability, int multiprocessors, long l2Bytes, int sharedBytes, boolean overlaps) {}

    private final Properties properties;
    private final CudaContext context;

    private final long module;

    /** Throws a {@link CudaException} that names each of the driver, a GPU and the compiled kernels that is missing. */
    public static CudaDevice open() {
        return open(System.getProperty(DRIVER, "libcuda.so.1"), FatBinary.read());
    }

    static CudaDevice open(String library, Optional<byte[]> image) {
        CudaDriver driver;
        try {
            driver = new CudaDriver(library);
            initialise(driver);
        } catch (CudaException e) {
            throw image.isPresent() ? e : new CudaException(e.getMessage() + ", and " + FatBinary.whyMissing());
        }
        return new CudaDevice(driver, image.orElseThrow(() -> new CudaException(FatBinary.whyMissing())));
    }

    private static void initialise(CudaDriver driver) {
        try {
            driver.call(DriverCall.INIT, 0);
        } catch (CudaException e) {
            throw new CudaException("the NVIDIA driver found no usable GPU: " + e.getMessage());
        }
    }

    private CudaDevice(CudaDriver driver, byte[] image) {
        int device = (int) driver.call(DriverCall.DEVICE, CudaDriver.OUT, 0);
        properties = properties(driver, device);
        if (properties.capability < AMPERE) {
            throw new CudaException(
                    properties.name + " is sm_" + properties.capability + "; the kernels need sm_80 (Ampere) or later");
        }
        context = new CudaContext(driver, device);
        // The driver loads functions lazily, so the image lasts as long as the module.
        MemorySegment offHeap = context.arena.allocate(image.length, ALIGNMENT).copyFrom(MemorySegment.ofArray(image));
        try {
            module = context.create(DriverCall.LOAD_MODULE, DriverCall.UNLOAD_MODULE, CudaDriver.OUT, offHeap);
        } catch (CudaException e) {
            context.close();
            throw new CudaException(e.getMessage() + "; the driver must be as new as the nvcc that built the kernels");
        }
    }

    private static Properties properties(CudaDriver driver, int device) {
        IntUnaryOperator attribute =
                which -> (int) driver.call(DriverCall.DEVICE_ATTRIBUTE, CudaDriver.OUT, which, device);
        MemorySegment name = Arena.ofAuto().allocate(LONGEST_NAME);
        driver.call(DriverCall.DEVICE_NAME, name, LONGEST_NAME, device);
        int capability = 10 * attribute.applyAsInt(MAJOR) + attribute.applyAsInt(MINOR);
        return new Properties(
                name.getString(0),
                capability,
                attribute.applyAsInt(MULTIPROCESSORS),
                attribute.applyAsInt(L2_BYTES),
                attribute.applyAsInt(SHARED_BYTES),
                capability >= HOPPER && Boolean.parseBoolean(System.getProperty(OVERLAP, "true")));
    }

    public Properties properties() {
        return properties;
    }

    public long freeBytes() {
        return context.call(DriverCall.MEMORY, CudaDriver.OUT, Arena.ofAuto().allocate(JAVA_LONG));
    }

    /** Its contents are undefined. */
    public DeviceBuffer allocate(long bytes) {
        return new DeviceBuffer(context.create(DriverCall.ALLOCATE, DriverCall.FREE, CudaDriver.OUT, bytes), bytes);
    }

    public DeviceBuffer upload(MemorySegment source) {
        DeviceBuffer buffer = allocate(source.byteSize());
        upload(source, buffer);
        return buffer;
    }

    /** Keeps a copy of the source on the device only until the launches of {@code use} have ended. */
    public void withUploaded(MemorySegment source, Consumer<DeviceBuffer> use) {
        var buffer = new DeviceBuffer(
                context.call(DriverCall.ALLOCATE, CudaDriver.OUT, source.byteSize()), source.byteSize());
        try {
            upload(source, buffer);
            use.accept(buffer);
            context.synchronize();
        } finally {
            // Unchecked, so that it does not hide the failure of a launch.
            var _ = context.driver.status(DriverCall.FREE, buffer.address());
        }
    }

    public void upload(MemorySegment source, DeviceBuffer to) {
        checkSameSize(source.byteSize(), to);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment offHeap =
                    source.isNative() ? source : arena.allocate(to.bytes()).copyFrom(source);
            context.call(DriverCall.UPLOAD, to.address(), offHeap, to.bytes(), context.stream);
            context.synchronize();
        }
    }

    public MemorySegment download(DeviceBuffer from) {
        MemorySegment host = Arena.ofAuto().allocate(from.bytes(), Long.BYTES);
        context.call(DriverCall.DOWNLOAD, host, from.address(), from.bytes(), context.stream);
        context.synchronize();
        return host;
    }

    public void copy(DeviceBuffer from, DeviceBuffer to) {
        checkSameSize(from.bytes(), to);
        context.call(DriverCall.COPY, to.address(), from.address(), from.bytes(), context.stream);
    }

    public void fill(DeviceBuffer buffer, byte value) {
        context.call(DriverCall.FILL, buffer.address(), value, buffer.bytes(), context.stream);
    }

    /** The buffer itself, then copies of it, {@code count} in all. */
    public List<DeviceBuffer> copies(DeviceBuffer original, int count) {
        List<DeviceBuffer> all = new ArrayList<>(List.of(original));
        long stride = Math.ceilDiv(original.bytes(), ALIGNMENT) * ALIGNMENT;
        DeviceBuffer pool = count > 1 ? allocate((count - 1) * stride) : DeviceBuffer.NONE;
        for (long at = 0; at < pool.bytes(); at += stride) {
            all.add(pool.slice(at, original.bytes()));
            copy(original, all.getLast());
        }
        context.synchronize();
        return all;
    }

    /** A kernel of {@code kernels.cu}, with its block's threads and dynamic shared memory. */
    public DeviceFunction function(String name, int threads, int sharedBytes) {
        return new DeviceFunction(context, module, name, threads, sharedBytes, properties.overlaps);
    }

    /** Records the launches and device copies that {@code work} makes, and runs none of them. */
    public CudaGraph capture(Runnable work) {
        return new CudaGraph(context, work);
    }

    /** Waits for all the work so far, and throws if any of it faulted. */
    public void synchronize() {
        context.synchronize();
    }

    @Override
    public void close() {
        context.close();
    }

    private static void checkSameSize(long bytes, DeviceBuffer to) {
        if (bytes != to.bytes()) {
            throw new IllegalArgumentException("cannot copy " + bytes + " bytes into " + to.bytes());
        }
    }
}
