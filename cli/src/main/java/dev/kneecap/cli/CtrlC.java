package dev.kneecap.cli;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** While it is open, Ctrl-C or a termination signal asks the job to stop, and the JVM waits for it to save and print. */
final class CtrlC implements AutoCloseable {
    private static final int PATIENCE_SECONDS = 20;

    private final CountDownLatch closed = new CountDownLatch(1);

    CtrlC(Runnable askToStop) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (closed.getCount() == 0) {
                return;
            }
            askToStop.run();
            try {
                var _ = closed.await(PATIENCE_SECONDS, TimeUnit.SECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            Runtime.getRuntime().halt(Kneecap.INTERRUPTED);
        }));
    }

    @Override
    public void close() {
        closed.countDown();
    }
}
