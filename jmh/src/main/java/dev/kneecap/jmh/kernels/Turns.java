package dev.kneecap.jmh.kernels;

import dev.kneecap.formats.kernel.JmhPair;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Two builds of a kernel that take short turns in one JVM, so that whatever slows the machine slows both. */
final class Turns implements Runnable, Supplier<Map<String, Double>> {
    /** Long enough to win back the core's predictors, and shorter than most of a shared machine's moods. */
    private static final Duration TURN = Duration.ofMillis(4);

    /** A team's workers spin for a moment after a call, on the cores that the other team needs. */
    private static final Duration TEAM_REST = Duration.ofMillis(2);

    private final Side own;
    private final Side against;
    private final long restNanos;

    private static final class Side {
        private final Object kernel;
        private long nanos;
        private long calls;

        Side(Object kernel) {
            this.kernel = kernel;
        }

        void takeTurn() {
            Runnable call = (Runnable) kernel;
            long start = System.nanoTime();
            long taken;
            do {
                call.run();
                calls++;
                taken = System.nanoTime() - start;
            } while (taken < TURN.toNanos());
            nanos += taken;
        }

        @SuppressWarnings("unchecked") // It is another class loader's ReadyKernel.
        void takeFacts(String prefix, Map<String, Double> facts) {
            ((Supplier<Map<String, Double>>) kernel).get().forEach((label, value) -> facts.put(prefix + label, value));
            facts.put(prefix + JmhPair.TURN_TIME, nanos / 1e6 / calls);
            nanos = 0;
            calls = 0;
        }
    }

    Turns(KernelBuild other, UnaryOperator<String> parameter, int threads) {
        // Coming first may win better memory or code. By lot, that is noise between forks and not a bias.
        if (ThreadLocalRandom.current().nextBoolean()) {
            own = new Side(KernelBuild.own().prepare(parameter));
            against = new Side(other.prepare(parameter));
        } else {
            against = new Side(other.prepare(parameter));
            own = new Side(KernelBuild.own().prepare(parameter));
        }
        restNanos = threads > 1 ? TEAM_REST.toNanos() : 0;
    }

    /** One turn each, again by lot, as the first after JMH's pause between iterations is slower. */
    @Override
    public void run() {
        boolean ownFirst = ThreadLocalRandom.current().nextBoolean();
        (ownFirst ? own : against).takeTurn();
        LockSupport.parkNanos(restNanos);
        (ownFirst ? against : own).takeTurn();
        LockSupport.parkNanos(restNanos);
    }

    @Override
    public Map<String, Double> get() {
        Map<String, Double> facts = new HashMap<>();
        own.takeFacts("", facts);
        against.takeFacts(JmhPair.AGAINST, facts);
        return facts;
    }
}
