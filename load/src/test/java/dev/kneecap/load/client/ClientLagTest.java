package dev.kneecap.load.client;

import static dev.kneecap.load.client.ScriptedHttpServer.connect;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.load.Arrivals;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.load.client.http.NetworkFaults;
import java.io.IOException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ClientLagTest {
    private static final double POINT_SECONDS = 10;

    private static ClientLag lateBy(double usualSeconds, double... stallSeconds) {
        var lag = new ClientLag();
        double left = POINT_SECONDS;
        for (double stall : stallSeconds) {
            lag.ticked(0.02, stall);
            left -= stall;
        }
        for (; left > 0; left -= 0.02 + usualSeconds) {
            lag.ticked(0.02, usualSeconds);
        }
        return lag;
    }

    @Test
    void aNoisyMachineIsNotALimit() {
        assertThat(lateBy(0.003, 0.05, 0.1, 0.2).distorted(POINT_SECONDS, 1, 0.01, 0.005))
                .isFalse();
    }

    @Test
    void lagCountsBesideWhatIsMeasured() {
        assertThat(lateBy(0.05).distorted(POINT_SECONDS, 1, 0, 0.15)).isTrue();
        assertThat(lateBy(0.05).distorted(POINT_SECONDS, 1, 0, 5)).isFalse();
        assertThat(lateBy(0, 2).distorted(POINT_SECONDS, 1, 0, 0.1)).isTrue();
    }

    @Test
    void aSaturatedLoopIsALimitEvenIfItIsPunctual() {
        assertThat(lateBy(0).distorted(POINT_SECONDS, 9.5, 0, 1)).isTrue();
        assertThat(lateBy(0.002).distorted(POINT_SECONDS, 5, 0, 0.004)).isTrue();
    }

    @Test
    void aSlowBurstIsALimitOnlyIfItIsMostOfThePoint() {
        ClientLag lag = lateBy(0);
        IntStream.range(0, 1000).forEach(request -> lag.sent(request * 0.0002));
        assertThat(lag.distorted(POINT_SECONDS, 1, 0, 0.2)).isTrue();
        IntStream.range(0, 3000).forEach(_ -> lag.sent(0));
        assertThat(lag.distorted(POINT_SECONDS, 1, 0, 0.2)).isFalse();
    }

    @Test
    void soIsRunningOutOfDescriptors() {
        ClientLag lag = lateBy(0);
        lag.exhausted();
        assertThat(lag.distorted(POINT_SECONDS, 1, 0, 1)).isTrue();
        assertThat(NetworkFaults.isLocal(new IllegalStateException(new IOException("Too many open files"))))
                .isTrue();
    }

    private static void sleep(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    private static Workload slow(long startMillis, long rowMillis) {
        return _ -> {
            sleep(startMillis);
            return Stream.generate(() -> {
                        sleep(rowMillis);
                        return Request.of(16, 2);
                    })
                    .iterator();
        };
    }

    @Test
    void aClientStarvedOfPromptsSaysSo() throws IOException {
        try (var server = new ScriptedHttpServer(ScriptedHttpServer.Turn::succeed);
                var target = connect(server.config(), slow(0, 10), false)) {
            assertThat(target.measure(PointPlan.of(new Load.Concurrent(8), new Rule.MaxDuration(1.5)))
                            .caveats())
                    .contains(Caveat.CLIENT_LIMITED);
        }
    }

    @Test
    void theClockStartsOnlyOnceThePromptsAreReady() throws IOException {
        try (var server = new ScriptedHttpServer(turn -> {
                    Thread.sleep(100);
                    turn.succeed();
                });
                var target = connect(server.config(), slow(1000, 0), false)) {
            Measurement point = target.measure(
                    PointPlan.of(new Load.Rate(4, Arrivals.CONSTANT, Load.NO_CAP), new Rule.MaxDuration(1.25)));
            assertThat(point.caveats()).doesNotContain(Caveat.CLIENT_LIMITED);
            assertThat(server.posts).hasSize(5);
            assertThat(server.posts.getLast().arrivedNanos - server.posts.getFirst().arrivedNanos)
                    .isGreaterThan(700_000_000);
        }
    }
}
