package dev.kneecap.sim.queue;

import dev.kneecap.analysis.log.Reply;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.point.Replies;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.analysis.random.Randomness;
import dev.kneecap.analysis.theory.QueueModel;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.sim.clock.SimulatedServer;
import java.util.BitSet;
import java.util.Map;
import java.util.function.DoubleSupplier;

/** The state of a simulated queue. Ids rise with arrival, so the waiting line is a range of them, less those refused. */
final class QueueServer implements SimulatedServer {
    private static final Reply SERVED = new Reply(Status.SUCCESSFUL, 0, 1, 0, Double.NaN, null, null);
    private static final Reply CUT_OFF = Reply.empty(Status.INCOMPLETE, 0, null);
    private static final Reply REFUSED = Reply.empty(Status.ERRORED, 0, new Reply.Failure(503, "the queue is full"));

    private final QueueModel queue;
    private final Replies replies;
    private final DoubleSupplier serviceSeconds;
    private final DoubleSupplier pauses;
    private final Departures inService = new Departures();
    private final BitSet refused = new BitSet();
    private final boolean lone;
    private int headOfLine;
    private int waiting;

    /** When a lone server is done with the jobs that it has answered ahead of time. */
    private double busyUntilSeconds;

    QueueServer(QueueModel queue, long seed, Replies replies) {
        this.queue = queue;
        this.replies = replies;
        lone = queue.servers() == 1 && queue.capacity() == QueueModel.UNBOUNDED;
        serviceSeconds = ServiceTimes.of(queue, seed);
        pauses = Randomness.PAUSES.exponentials(seed);
    }

    @Override
    public void send(int id, Request request, double now) {

        if (lone && inService.size() == 0) {
            // Lindley's recursion: the job leaves one service time after the server is free for it.
            double leaves = Math.max(now, busyUntilSeconds) + serviceSeconds.getAsDouble();
            headOfLine = id + 1;
            if (leaves < replies.answerAheadUntilSeconds()) {
                busyUntilSeconds = leaves;
                depart(id, leaves);
            } else {
                inService.add(id, leaves);
            }
        } else if (inService.size() + waiting >= queue.capacity()) {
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

        while (inService.firstSeconds() <= now) {
            depart(inService.removeFirst(), now);
            serveNext(now);
        }
    }

    private void depart(int id, double seconds) {
        replies.firstToken(id, seconds);
        replies.ended(id, seconds, SERVED);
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
        return queue.thinkSeconds() * pauses.getAsDouble();
    }

    /** The requests in flight already say all there is to say about a queue. */
    @Override
    public ServerStats stats() {
        return ServerStats.UNKNOWN;
    }
}
