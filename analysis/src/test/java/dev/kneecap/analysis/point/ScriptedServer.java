package dev.kneecap.analysis.point;

import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.log.Reply;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.workload.Request;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A server with a fixed script for each request: its tokens come at set delays after it is sent, and then it ends. */
public final class ScriptedServer implements Server {
    /** With a status above zero, the request fails with it at the last delay, and gets no tokens. */
    @SuppressWarnings("ArrayRecordComponent")
    public record Script(int httpStatus, double... delays) {
        public static Script tokensAt(double... delays) {
            return new Script(0, delays);
        }
    }

    private record Event(double seconds, int id, int index) {}

    private final Replies replies;
    private final IntFunction<Script> scripts;
    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingDouble(Event::seconds).thenComparingInt(Event::index));
    private final Map<Integer, List<Double>> tokenTimes = new TreeMap<>();

    private ScriptedServer(Replies replies, IntFunction<Script> scripts) {
        this.replies = replies;
        this.scripts = scripts;
    }

    public static Measurement run(PointPlan plan, IntFunction<Script> scripts) {
        return run(
                plan,
                Stream.generate(() -> Request.of(5, scripts.apply(0).delays().length))
                        .iterator(),
                scripts);
    }

    public static Measurement run(PointPlan plan, Iterator<Request> requests, IntFunction<Script> scripts) {
        var made = new ScriptedServer[1];
        var driver = new Driver(plan, requests, replies -> made[0] = new ScriptedServer(replies, scripts));
        double now = 0;
        while (!driver.isDone()) {
            Event event = made[0].events.peek();
            if (event != null && event.seconds() <= Math.max(now, driver.nextEventSeconds())) {
                now = event.seconds();
                made[0].play(made[0].events.remove());
            } else {
                now = Math.max(now, driver.nextEventSeconds());
                driver.advanceTo(now);
            }
        }
        return driver.measurement(Origin.SIMULATED, Instant.EPOCH, ServerStats.UNKNOWN, Set.of());
    }

    @Override
    public void send(int id, Request request, double now) {
        tokenTimes.put(id, new ArrayList<>());
        double[] delays = scripts.apply(id).delays();
        for (int index = 0; index < delays.length; index++) {
            events.add(new Event(now + delays[index], id, index));
        }
    }

    private void play(Event event) {
        Script script = scripts.apply(event.id());
        if (script.httpStatus() > 0) {
            tokenTimes.remove(event.id());
            replies.ended(
                    event.id(),
                    event.seconds(),
                    Reply.empty(
                            Status.ERRORED, 5, new Reply.Failure(script.httpStatus(), "HTTP " + script.httpStatus())));
            return;
        }
        tokenTimes.get(event.id()).add(event.seconds());
        if (event.index() == 0) {
            replies.firstToken(event.id(), event.seconds());
        }
        if (event.index() == script.delays().length - 1) {
            end(event.id(), Status.SUCCESSFUL, event.seconds());
        }
    }

    private void end(int id, Status status, double now) {
        List<Double> times = tokenTimes.remove(id);
        replies.ended(
                id,
                now,
                new Reply(
                        status,
                        5,
                        times.size(),
                        times.isEmpty() ? 0 : times.getLast() - times.getFirst(),
                        Double.NaN,
                        null,
                        null));
    }

    @Override
    public Map<Integer, Integer> chunksReceived() {
        return tokenTimes.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().size()));
    }

    @Override
    public void cutOff(double now) {
        List.copyOf(tokenTimes.keySet()).forEach(id -> end(id, Status.INCOMPLETE, now));
    }
}
