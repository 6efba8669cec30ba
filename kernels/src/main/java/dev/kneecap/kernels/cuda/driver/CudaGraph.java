package dev.kneecap.kernels.cuda.driver;

/** Captured launches, which the GPU replays with no call from the host between them. */
public final class CudaGraph {
    private static final int THREAD_LOCAL_CAPTURE = 1;

    private final CudaContext context;
    private final long executable;
    private final long start;
    private final long end;

    CudaGraph(CudaContext context, Runnable work) {
        this.context = context;
        context.call(DriverCall.BEGIN_CAPTURE, context.stream, THREAD_LOCAL_CAPTURE);
        try {
            work.run();
        } catch (RuntimeException e) {
            abandon(e);
            throw e;
        }
        executable = context.create(
                DriverCall.INSTANTIATE_GRAPH, DriverCall.DESTROY_EXECUTABLE, CudaDriver.OUT, endCapture(), 0L);
        start = context.create(DriverCall.CREATE_EVENT, DriverCall.DESTROY_EVENT, CudaDriver.OUT, 0);
        end = context.create(DriverCall.CREATE_EVENT, DriverCall.DESTROY_EVENT, CudaDriver.OUT, 0);
    }

    private long endCapture() {
        return context.create(DriverCall.END_CAPTURE, DriverCall.DESTROY_GRAPH, context.stream, CudaDriver.OUT);
    }

    /** A stream that is left capturing can run nothing more. */
    private void abandon(RuntimeException cause) {
        try {
            endCapture();
        } catch (CudaException e) {
            cause.addSuppressed(e);
        }
    }

    public void launch() {
        context.call(DriverCall.LAUNCH_GRAPH, executable, context.stream);
    }

    /** Replays twice, and gives the device's time for the second. The first keeps it busy while the host submits. */
    public double timeMs() {
        launch();
        context.call(DriverCall.RECORD_EVENT, start, context.stream);
        launch();
        context.call(DriverCall.RECORD_EVENT, end, context.stream);
        context.synchronize();
        return Float.intBitsToFloat((int) context.call(DriverCall.ELAPSED, CudaDriver.OUT, start, end));
    }
}
