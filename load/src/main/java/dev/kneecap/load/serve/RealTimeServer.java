package dev.kneecap.load.serve;

import dev.kneecap.analysis.log.Reply;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.point.Replies;
import dev.kneecap.sim.batch.BatchedServer;
import dev.kneecap.sim.batch.Deployment;
import dev.kneecap.sim.batch.Sequence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Holds the simulator to a real clock. Each step starts at the simulated end of the one before, whenever the timer
 * really fires, so lateness delays the delivery of tokens and never adds up.
 */
final class RealTimeServer {
    private static final double IDLE = Double.POSITIVE_INFINITY;
    private static final double LATE_SECONDS = 0.1;
    private static final double SECONDS_BETWEEN_WARNINGS = 10;

    interface Clock {
        double seconds();

        /** Runs the task on the caller's thread, at that time or later. */
        void wakeAt(double dueSeconds, Runnable task);
    }

    /** Where a request's tokens go. */
    interface Listener {
        /** The request has this many tokens in all; there may be several new ones. */
        void generated(int tokens);
    }

    private final Clock clock;
    private final Consumer<String> warnings;
    private final BatchedServer server;
    private final VllmMetrics metrics;

    private final Map<Integer, Job> unfinished = new HashMap<>();
    /** The jobs that have never been admitted, oldest first. */
    private final LinkedHashSet<Job> queued = new LinkedHashSet<>();
    /** The jobs that have had their first token. */
    private final List<Job> decoding = new ArrayList<>();

    private int nextId;
    private double stepEndSeconds = IDLE;
    private boolean timerSet;
    private double nextWarningSeconds;

    RealTimeServer(Deployment deployment, Clock clock, Consumer<String> warnings) {
        this.clock = clock;
        this.warnings = warnings;
        server = deployment.loneServer(new Outcomes());
        metrics = new VllmMetrics(deployment);
    }

    /** Takes a request that the scheduler does not refuse. Running the result gives the request up. */
    Runnable submit(int promptTokens, int outputTokens, Listener listener) {
        double now = catchUp();
        int id = nextId++;
        var job = new Job(server.enqueue(id, promptTokens, outputTokens, now), listener, now);
        unfinished.put(id, job);
        queued.add(job);
        if (stepEndSeconds == IDLE) {
            startStep(now);
        }
        setTimer();
        return () -> {
            if (!job.ended) {
                server.abort(job.sequence);
            }
        };
    }

    int unfinished() {
        return unfinished.size();
    }

    String metrics() {
        return metrics.text(server.state());
    }

    private void setTimer() {
        if (!timerSet && stepEndSeconds != IDLE) {
            timerSet = true;
            clock.wakeAt(stepEndSeconds, () -> {
                timerSet = false;
                catchUp();
                setTimer();
            });
        }
    }

    /** Takes every step that is due and then delivers once, so a server that is behind has less to do, not more. */
    private double catchUp() {
        double now = clock.seconds();
        double firstDueSeconds = stepEndSeconds;
        if (firstDueSeconds <= now) {
            while (stepEndSeconds <= now) {
                completeStep(stepEndSeconds);
                startStep(stepEndSeconds);
            }
            decoding.forEach(job -> job.listener.generated(job.tokens));
            decoding.removeIf(job -> job.ended);
            warnIfLate(clock.seconds() - firstDueSeconds, now);
        }
        return now;
    }

    private void completeStep(double now) {
        server.completeWork(now);
        for (Job job : decoding) {
            if (server.generated(job.sequence) > job.tokens) {
                Histogram gaps = job.tokens == 0 ? metrics.timeToFirstToken : metrics.interTokenLatency;
                gaps.add(now - job.lastEventSeconds);
                job.tokens++;
                job.lastEventSeconds = now;
            }
        }
    }

    private void startStep(double now) {
        stepEndSeconds = server.startWork(now, now);
        // Preempted sequences go to the front of the queue, so it is shorter than this set only by those just admitted.
        for (int admitted = queued.size() - server.state().waiting(); admitted > 0; admitted--) {
            metrics.queueTime.add(now - queued.removeFirst().arrivalSeconds);
        }
    }

    private void warnIfLate(double lateSeconds, double now) {
        if (lateSeconds > LATE_SECONDS && now >= nextWarningSeconds) {
            nextWarningSeconds = now + SECONDS_BETWEEN_WARNINGS;
            warnings.accept("kneecap: warning: the simulated server cannot keep up: tokens went out "
                    + Math.round(lateSeconds * 1e3)
                    + " ms late, so clients see this machine's delay as well as the model's");
        }
    }

    private final class Outcomes implements Replies {
        @Override
        public void firstToken(int id, double now) {
            decoding.add(Objects.requireNonNull(unfinished.get(id)));
        }

        @Override
        public void ended(int id, double now, Reply reply) {
            Job job = Objects.requireNonNull(unfinished.remove(id));
            job.ended = true;
            queued.remove(job);
            if (reply.status() == Status.SUCCESSFUL) {
                metrics.requestLatency.add(now - job.arrivalSeconds);
            }
        }
    }

    private static final class Job {
        final Sequence sequence;
        final Listener listener;
        final double arrivalSeconds;

        int tokens;
        /** The arrival, and then the latest token. */
        double lastEventSeconds;

        boolean ended;

        Job(Sequence sequence, Listener listener, double arrivalSeconds) {
            this.sequence = sequence;
            this.listener = listener;
            this.arrivalSeconds = arrivalSeconds;
            lastEventSeconds = arrivalSeconds;
        }
    }
}
