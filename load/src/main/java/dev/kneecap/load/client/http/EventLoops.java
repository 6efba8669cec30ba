package dev.kneecap.load.client.http;

import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.internal.VertxInternal;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The client's threads: one loop for a point's requests, and another for everything that must not delay them. */
public final class EventLoops implements AutoCloseable {
    private final Vertx vertx = Vertx.vertx(new VertxOptions()
            .setEventLoopPoolSize(2)
            .setUseDaemonThread(true)
            .setDisableTCCL(true)
            // A point measures its own lag, and reports it in place of Vert.x's stack traces.
            .setMaxEventLoopExecuteTime(Long.MAX_VALUE)
            .setFileSystemOptions(
                    new FileSystemOptions().setClassPathResolvingEnabled(false).setFileCachingEnabled(false)));
    private final Context measuring = ((VertxInternal) vertx).createEventLoopContext();
    private final Context aside = ((VertxInternal) vertx).createEventLoopContext();
    private final ScheduledThreadPoolExecutor alarms = new ScheduledThreadPoolExecutor(
            1, Thread.ofPlatform().name("kneecap-alarm").daemon().factory());

    public EventLoops() {
        alarms.setRemoveOnCancelPolicy(true);
    }

    public Context measuring() {
        return measuring;
    }

    Context aside() {
        return aside;
    }

    /** Runs a task on the measuring loop. A thread keeps the time, as the loop's own timers round up to milliseconds. */
    public ScheduledFuture<?> after(double seconds, Runnable task) {
        return alarms.schedule(
                () -> measuring.runOnContext(_ -> task.run()), (long) Math.ceil(seconds * 1e9), TimeUnit.NANOSECONDS);
    }

    @Override
    public void close() {
        var _ = vertx.close().toCompletionStage().toCompletableFuture().join();
        alarms.shutdownNow();
    }
}
