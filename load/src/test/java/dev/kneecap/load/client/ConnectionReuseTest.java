package dev.kneecap.load.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.analysis.load.Arrivals;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.load.client.reply.Events;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class ConnectionReuseTest {
    @Test
    void oneConnectionServesOneStream() throws IOException {
        try (var server = new ScriptedHttpServer(ScriptedHttpServer.Turn::succeed)) {
            assertThat(server.measure(50).requests(Status.SUCCESSFUL)).isEqualTo(50);
            assertThat(server.connectionsUsed()).isEqualTo(1);
        }
    }

    @Test
    void everyStreamIsOpenAtOnce() throws IOException {
        var allArrived = new CountDownLatch(100);
        try (var server = new ScriptedHttpServer(turn -> {
            allArrived.countDown();
            allArrived.await();
            turn.succeed();
        })) {
            Measurement point =
                    ScriptedHttpServer.measure(server.config(), new Load.Concurrent(100), new Rule.MaxRequests(300));
            assertThat(point.requests(Status.SUCCESSFUL)).isEqualTo(300);
            assertThat(server.connectionsUsed()).isEqualTo(100);
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 0", "3, 0", "3, 30"})
    void aConnectionClosedUnannouncedCostsNoRequest(int replies, int pauseMillis) throws IOException {
        try (var server = new ScriptedHttpServer(turn -> {
            turn.succeed();
            if (turn.countOnConnection == replies) {
                // With the pause, the next request is sure to be lying unread in the socket.
                Thread.sleep(pauseMillis);
                turn.socket.close();
            }
        })) {
            Measurement point = server.measure(30);
            assertThat(point.errorCounts()).isEmpty();
            assertThat(point.requests(Status.SUCCESSFUL)).isEqualTo(30);
            assertThat(server.posts).hasSize(30);
        }
    }

    @Test
    void anAnnouncedCloseCostsNoRequest() throws IOException {
        try (var server = new ScriptedHttpServer(turn -> {
            turn.whole(200, Events.content("a") + Events.DONE, "Connection: close");
            turn.reset();
        })) {
            assertThat(server.measure(10).requests(Status.SUCCESSFUL)).isEqualTo(10);
        }
    }

    @Test
    void aConnectionClosedWhileIdleCostsNoRequest() throws IOException {
        try (var server = new ScriptedHttpServer(turn -> {
            turn.socket.setSoTimeout(48);
            turn.succeed();
        })) {
            Measurement point = ScriptedHttpServer.measure(
                    server.config(), new Load.Rate(20, Arrivals.CONSTANT, Load.NO_CAP), new Rule.MaxRequests(20));
            assertThat(point.errorCounts()).isEmpty();
            assertThat(server.posts).hasSize(20);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRequestThatTheServerReadIsNeverSentAgain(boolean reset) throws IOException {
        try (var server = new ScriptedHttpServer(turn -> {
            if (turn.index % 3 != 2) {
                turn.succeed();
            } else if (reset) {
                turn.reset();
            } else {
                turn.socket.close();
            }
        })) {
            Measurement point = server.measure(12);
            assertThat(point.requests(Status.ERRORED)).isEqualTo(4);
            assertThat(point.errorCounts().keySet()).allMatch(message -> message.startsWith("no reply: "));
            assertThat(server.posts).hasSize(12);
        }
    }

    @Test
    void aBodyThatStaysOpenAfterDoneHoldsNothingUp() throws IOException {
        try (var server = new ScriptedHttpServer(turn -> {
            turn.send(Events.content("a") + Events.DONE);
            turn.awaitHangUp();
        })) {
            assertThat(server.measure(3).requests(Status.SUCCESSFUL)).isEqualTo(3);
        }
    }
}
