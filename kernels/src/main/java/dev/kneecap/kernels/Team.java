package dev.kneecap.kernels;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The threads that run a kernel: the caller, and workers that spin for a moment between jobs and then sleep. The JDK's
 * pools allocate for each task and take tens of microseconds to wake, which a layer would pay several times.
 *
 * <p>One thread at a time may call {@link #run}. With workers, operands must not come from a confined arena.
 */
public final class Team implements AutoCloseable {
    /** The start of each worker's name. */
    public static final String THREAD_NAME = "kneecap-kernel-";

    public static final int MAX_THREADS = 1024;

    /** The calling thread alone. It has no state, so any number of threads may share it. */
    public static final Team SOLO = new Team(1);

    private static final long SPIN_NANOS = 1_000_000;

    /** Independent pieces of work. */
    public interface Job {
        /** {@code member} is below {@link #size}, and no two threads have the same one. */
        void run(int member, int piece);
    }

    private final Thread[] workers;
    private final AtomicInteger nextPiece = new AtomicInteger();
    private final AtomicInteger working = new AtomicInteger();
    private final AtomicInteger round = new AtomicInteger();
    private volatile @Nullable Throwable failure;
    private volatile boolean closed;

    // Published by the increment of round.
    private Job job = (_, _) -> {};
    private int pieces;

    public Team(int threads) {
        if (threads < 1 || threads > MAX_THREADS) {
            throw new IllegalArgumentException("threads must be from 1 to " + MAX_THREADS + ", not " + threads);
        }
        workers = new Thread[threads - 1];
        Arrays.setAll(
                workers, i -> Thread.ofPlatform().daemon().name(THREAD_NAME + i).start(() -> serve(i + 1)));
    }

    public int size() {
        return workers.length + 1;
    }

    /** Runs every piece once, each on whichever thread is free, and rethrows a failure when all have stopped. */
    @SuppressWarnings("ThreadPriorityCheck")
    public void run(Job job, int pieces) {
        if (workers.length == 0 || pieces == 1) {
            for (int piece = 0; piece < pieces; piece++) {
                job.run(0, piece);
            }
            return;
        }
        if (closed) {
            throw new IllegalStateException("the team is closed");
        }
        this.job = job;
        this.pieces = pieces;
        failure = null;
        nextPiece.set(0);
        working.set(size());
        round.incrementAndGet();
        wakeWorkers();
        work(0);
        while (working.get() > 0) {
            // Not a plain spin: with more threads than cores, the one awaited may need this core.
            Thread.yield();
        }
        switch (failure) {
            case null -> {}
            case Error e -> throw e;
            case Throwable e -> throw (RuntimeException) e;
        }
    }

    private void serve(int member) {
        for (int served = 0; awaitRoundAfter(served); served++) {
            work(member);
        }
    }

    private boolean awaitRoundAfter(int served) {
        long start = System.nanoTime();
        while (round.get() == served && !closed) {
            if (System.nanoTime() - start < SPIN_NANOS) {
                Thread.onSpinWait();
            } else {
                LockSupport.park(this);
            }
        }
        return round.get() != served;
    }

    private void work(int member) {
        try {
            for (int piece = nextPiece.getAndIncrement(); piece < pieces; piece = nextPiece.getAndIncrement()) {
                job.run(member, piece);
            }
        } catch (RuntimeException | Error e) {
            failure = e;
        } finally {
            working.decrementAndGet();
        }
    }

    private void wakeWorkers() {
        for (Thread worker : workers) {
            LockSupport.unpark(worker);
        }
    }

    @Override
    public void close() {
        closed = true;
        wakeWorkers();
    }
}
