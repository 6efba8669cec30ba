package dev.kneecap.sim.queue;

import dev.kneecap.analysis.log.Reply;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.point.Replies;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.analysis.random.Randomness;
import dev.kneecap.analysis.theory.QueueModel;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.sim.clock.SimulatedServer;
import dev.kneecap.sim.clock.TimeAverage;
import java.util.BitSet;
import java.util.Map;
import java.util.function.DoubleSupplier;
import umontreal.ssj.rng.RandomStream;

/** The state of a simulated queue. Ids rise with arrival, so the waiting line is a range of them, less those refused. */
final class QueueServer implements SimulatedServer {
    private static final Reply SERVED = new Reply(Status.SUCCESSFUL, 0, 1, 0, Double.NaN, null, null);
    private static final Reply CUT_OFF = Reply.empty(Status.INCOMPLETE, 0, null);
    private static final Reply REFUSED = Reply.empty(Status.ERRORED, 0, new Reply.Failure(503, "the queue is full"));

    private final QueueModel queue;
    private final Replies replies;
    private final DoubleSupplier serviceSeconds;
    private final RandomStream pauses;
    private final Departures inService = new Departures();
    private final BitSet refused = new BitSet();
    private int headOfLine;
    private int waiting;

    private TimeAverage busyAverage = new TimeAverage();
    private TimeAverage waitingAverage = new TimeAverage();
    private double accountedSeconds;
    private ServerStats stats = ServerStats.UNKNOWN;

    QueueServer(QueueModel queue, long seed, Replies replies) {
        this.queue = queue;
        this.replies = replies;
        serviceSeconds = ServiceTimes.of(queue, Randomness.SERVICE_TIMES.stream(seed));
        pauses = Randomness.PAUSES.stream(seed);
    }

    @Override
    public void send(int id, Request request, double now) {
        account(now);
        if (inService.size() + waiting >= queue.capacity()) {
            refused.set(id);
            replies.ended(id, now, REFUSED);
        } else {
            waiting++;
            serveNext(now);
        }
    }

    private void serveNext(double now) {
        if (waiting > 0 && inService.size() < queue.servers()) {
            inService.add(leaveLine(), now + serviceSeconds.getAsDouble());
        }
    }

    private int leaveLine() {
        int id = refused.nextClearBit(headOfLine);
        headOfLine = id + 1;
        waiting--;
        return id;
    }

    @Override
    public double startWork(double now, double horizonSeconds) {
        return inService.firstSeconds();
    }

    @Override
    public void completeWork(double now) {
        account(now);
        while (inService.firstSeconds() <= now) {
            int id = inService.removeFirst();
            replies.firstToken(id, now);
            replies.ended(id, now, SERVED);
            serveNext(now);
        }
    }

    @Override
    public Map<Integer, Integer> chunksReceived() {
        return Map.of();
    }

    @Override
    public void cutOff(double now) {
        while (inService.size() > 0) {
            replies.ended(inService.removeFirst(), now, CUT_OFF);
        }
        while (waiting > 0) {
            replies.ended(leaveLine(), now, CUT_OFF);
        }
    }

    @Override
    public double thinkSeconds() {
        return queue.thinkSeconds() > 0 ? queue.thinkSeconds() * Randomness.exponential(pauses) : 0;
    }

    private void account(double now) {
        busyAverage.add(inService.size(), now - accountedSeconds);
        waitingAverage.add(waiting, now - accountedSeconds);
        accountedSeconds = now;
    }

    @Override
    public void windowOpened(double now) {
        accountedSeconds = now;
        busyAverage = new TimeAverage();
        waitingAverage = new TimeAverage();
    }

    @Override
    public void windowClosed(double now) {
        account(now);
        stats = new ServerStats(busyAverage.gauge(1), waitingAverage.gauge(1), null, null, null, null, null);
    }

    @Override
    public ServerStats stats() {
        return stats;
    }
}
