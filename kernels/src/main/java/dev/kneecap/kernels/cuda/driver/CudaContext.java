package dev.kneecap.kernels.cuda.driver;

import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.Deque;

/** A device's primary context and one stream, with all that was made in them. */
final class CudaContext implements AutoCloseable {
    private static final int NON_BLOCKING_STREAM = 1;

    final CudaDriver driver;
    final long stream;
    final Arena arena = Arena.ofShared();
    private final long handle;
    private final Deque<Runnable> cleanUps = new ArrayDeque<>();

    CudaContext(CudaDriver driver, int device) {
        this.driver = driver;
        handle = driver.call(DriverCall.RETAIN_CONTEXT, CudaDriver.OUT, device);
        cleanUps.push(arena::close);
        cleanUps.push(() -> driver.call(DriverCall.RELEASE_CONTEXT, device));
        stream = create(DriverCall.CREATE_STREAM, DriverCall.DESTROY_STREAM, CudaDriver.OUT, NON_BLOCKING_STREAM);
    }

    /** A context is current for one thread, and the caller's may have changed. */
    long call(DriverCall call, Object... arguments) {
        if (cleanUps.isEmpty()) {
            throw new CudaException("the GPU has been closed");
        }
        driver.call(DriverCall.SET_CONTEXT, handle);
        return driver.call(call, arguments);
    }

    /** Makes something that lasts until {@link #close}. */
    long create(DriverCall create, DriverCall destroy, Object... arguments) {
        long made = call(create, arguments);
        cleanUps.push(() -> driver.call(destroy, made));
        return made;
    }

    void synchronize() {
        call(DriverCall.SYNCHRONIZE, stream);
    }

    @Override
    public void close() {
        if (!cleanUps.isEmpty()) {
            synchronize();
        }
        while (!cleanUps.isEmpty()) {
            cleanUps.pop().run();
        }
    }
}
