package dev.kneecap.load.client;

import static dev.kneecap.load.client.ScriptedHttpServer.connect;
import static dev.kneecap.load.client.ScriptedHttpServer.lengths;
import static dev.kneecap.load.client.ScriptedHttpServer.measure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.log.Reply;
import dev.kneecap.analysis.log.RequestRecord;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.TargetFailedException;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.load.client.config.Timeouts;
import dev.kneecap.load.client.reply.Events;
import dev.kneecap.load.text.Tokenizer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whatever a server does in the middle of a run, the counts are right and the point ends. */
@Timeout(60)
class ServerFaultsTest {
    @Test
    void aBrokenStreamKeepsItsEvidence() throws IOException {
        try (var server = new ScriptedHttpServer(turn -> {
            turn.send(Events.content("a"));
            turn.socket.close();
        })) {
            Reply reply = server.measure(1).samples().getFirst().reply();
            assertThat(reply.failure().message()).isEqualTo("truncated: the server closed the connection");
            assertThat(reply.wire().text()).isEqualTo("a");
        }
    }

    @Test
    void stalledStreamsTimeOutDespitePings() throws Exception {
        var hungUp = new CountDownLatch(2);
        try (var server = new ScriptedHttpServer(turn -> {
            if (turn.index == 0) {
                turn.awaitHangUp();
                hungUp.countDown();
                return;
            }
            try {
                turn.send(Events.content("a"));
                while (true) {
                    turn.send(": ping\n\n");
                    Thread.sleep(20);
                }
            } finally {
                hungUp.countDown();
            }
        })) {
            var config = server.config().timeouts(new Timeouts(5, 1, 0.2));
            assertThat(measure(config, new Load.Burst(2)).errorCounts())
                    .isEqualTo(
                            Map.of("timed out: no first token in 1 s", 1, "timed out: no further token in 0.2 s", 1));
            hungUp.await();
        }
    }

    @Test
    void aQueuedRequestIsNoStall() throws IOException {
        try (var server = new ScriptedHttpServer(turn -> {
            turn.send(Events.delta("\"role\":\"assistant\""));
            Thread.sleep(400);
            turn.succeed();
        })) {
            var config = server.config().timeouts(new Timeouts(5, 30, 0.1));
            RequestRecord request = measure(config, new Load.Burst(1)).samples().getFirst();
            assertThat(request.reply().status()).isEqualTo(Status.SUCCESSFUL);
            assertThat(request.firstTokenSeconds()).isGreaterThan(0.4);
        }
    }

    @ParameterizedTest
    @CsvSource({"429, RATE_LIMITED", "500, FAILURES"})
    void aStormIsCountedAndNothingIsRetried(int status, Caveat caveat) throws IOException {
        try (var server = new ScriptedHttpServer(turn -> {
            if (turn.index % 4 == 3) {
                turn.succeed();
            } else {
                turn.whole(status, "{\"error\":{\"message\":\"busy\",\"type\":\"overload\"}}", "Retry-After: 0");
            }
        })) {
            Measurement point = measure(server.config(), new Load.Concurrent(20), new Rule.MaxRequests(200));
            assertThat(point.errorCounts()).isEqualTo(Map.of("HTTP " + status + ": busy (type=overload)", 150));
            assertThat(point.requests(Status.SUCCESSFUL)).isEqualTo(50);
            assertThat(point.caveats()).contains(caveat);
            assertThat(server.posts).hasSize(200);
        }
    }

    @Test
    void aKilledServerFailsItsRequestsAndThenTheRun() throws IOException {
        var self = new AtomicReference<ScriptedHttpServer>();
        try (var server = new ScriptedHttpServer(turn -> {
                    if (turn.index < 5) {
                        turn.succeed();
                    } else {
                        turn.send(Events.content("a"));
                        self.get().kill();
                    }
                });
                var target = connect(server.config(), lengths(16, 100), false)) {
            self.set(server);
            PointPlan plan = PointPlan.of(new Load.Synchronous(), new Rule.MaxRequests(10));
            Measurement point = target.measure(plan);
            assertThat(point.requests(Status.SUCCESSFUL)).isEqualTo(5);
            assertThat(point.requests(Status.ERRORED)).isEqualTo(5);
            assertThatThrownBy(() -> target.measure(plan))
                    .isInstanceOf(TargetFailedException.class)
                    .hasMessageContaining("Connection refused");
        }
    }

    @Test
    void anInterruptionCutsTheStreamsOffAndClosesThem() throws Exception {
        var streaming = new CountDownLatch(8);
        var hungUp = new CountDownLatch(8);
        var progress = new ArrayList<Double>();
        var watcher = new Watcher() {
            @Override
            public void progress(double fraction) {
                progress.add(fraction);
            }

            @Override
            public boolean isInterrupted() {
                return streaming.getCount() == 0 && progress.size() > 2;
            }
        };
        try (var server = new ScriptedHttpServer(turn -> {
                    turn.send(Events.content("a"));
                    streaming.countDown();
                    try {
                        turn.awaitHangUp();
                    } finally {
                        hungUp.countDown();
                    }
                });
                var target = LiveTarget.connect(
                        server.config().build(), lengths(16, 9), Tokenizer.bundled(), false, watcher)) {
            PointPlan plan = PointPlan.of(new Load.Concurrent(8), new Rule.MaxDuration(50));
            Measurement point = target.measure(plan);
            assertThat(point.ending().interrupted()).isTrue();
            assertThat(point.requests(Status.INCOMPLETE)).isEqualTo(8);
            assertThat(progress).isSorted().last().isNotEqualTo(0.0);
            hungUp.await();

            Measurement unbegun = target.measure(plan);
            assertThat(unbegun.ending().interrupted()).isTrue();
            assertThat(server.posts).hasSize(8);
        }
    }

    @Test
    void aFaultInTheDataEndsThePointWithItsMessage() throws IOException {
        Workload broken = _ -> IntStream.range(0, 9)
                .mapToObj(row -> {
                    BadInputException.require(row < 5, "line 6 is bad");
                    return Request.of(16, 2);
                })
                .iterator();
        try (var server = new ScriptedHttpServer(ScriptedHttpServer.Turn::succeed);
                var target = connect(server.config(), broken, false)) {
            assertThatThrownBy(() -> target.measure(PointPlan.of(new Load.Synchronous())))
                    .isInstanceOf(BadInputException.class)
                    .hasMessage("line 6 is bad");
        }
    }
}
