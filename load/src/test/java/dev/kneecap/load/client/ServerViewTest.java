package dev.kneecap.load.client;

import static dev.kneecap.load.client.ScriptedHttpServer.connect;
import static dev.kneecap.load.client.ScriptedHttpServer.lengths;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.Phase;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.analysis.point.Timing;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.load.client.config.ClientConfig;
import dev.kneecap.load.serve.SimulatedEndpoint;
import dev.kneecap.sim.batch.Deployment;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ServerViewTest {
    @Test
    void theServersCountersEqualOurs() {
        try (var server = SimulatedEndpoint.start(Deployment.of("llama-3.1-8b", "h100"), "127.0.0.1", 0, _ -> {});
                var target =
                        connect(ClientConfig.builder("http://127.0.0.1:" + server.port()), lengths(64, 40), false)) {
            var _ = target.measure(PointPlan.of(new Load.Concurrent(4), new Rule.MaxDuration(0.1)));
            Measurement point = target.measure(PointPlan.of(new Load.Concurrent(4), new Rule.MaxRequests(12)));
            ServerStats stats = point.server();
            assertThat(stats.generatedTokens()).isEqualTo(12 * 40);
            assertThat(stats.promptTokens() + stats.generatedTokens())
                    .isEqualTo(point.metrics().usage().tokens());
            assertThat(stats.running().max()).isEqualTo(4);
            assertThat(stats.kvUsage().max()).isPositive();
            assertThat(stats.preemptions()).isZero();
        }
    }

    @Test
    void theWarmUpIsLeftOut() throws IOException {
        var tokens = new AtomicInteger();
        try (var server = new ScriptedHttpServer(turn -> {
                    Thread.sleep(turn.index == 0 ? 0 : 500);
                    tokens.addAndGet(turn.index == 0 ? 1000 : 2);
                    turn.succeed();
                });
                var target = connect(server.config(), lengths(16, 2), false)) {
            server.pages.put("/metrics", turn -> turn.whole(200, "vllm:generation_tokens_total " + tokens));
            PointPlan plan = PointPlan.of(new Load.Synchronous(), new Rule.MaxRequests(2))
                    .with(new Timing(0, Phase.of(1), Phase.NONE));
            assertThat(target.measure(plan).server().generatedTokens()).isEqualTo(2);
        }
    }

    @Test
    void aPointWaitsForTheLoadOfTheOneBefore() throws IOException {
        var running = new AtomicInteger();
        var most = new AtomicInteger();
        try (var server = new ScriptedHttpServer(turn -> {
                    most.accumulateAndGet(running.incrementAndGet(), Math::max);
                    // Like a server that does not notice that its client has gone.
                    Thread.sleep(1000);
                    running.decrementAndGet();
                });
                var target = connect(server.config(), lengths(16, 2), false)) {
            server.pages.put("/metrics", turn -> turn.whole(200, "llamacpp:requests_processing " + running));
            PointPlan plan = PointPlan.of(new Load.Concurrent(3), new Rule.MaxDuration(0.3));
            var _ = target.measure(plan);
            var _ = target.measure(plan);
            assertThat(server.posts).hasSize(6);
            assertThat(most).hasValue(3);
        }
    }

    @Test
    void aServerTooBusyToShowItsPageIsWaitedFor() throws IOException {
        var stalls = new AtomicInteger();
        var drained = new AtomicBoolean();
        var sentAfterDrain = new AtomicBoolean();
        try (var server = new ScriptedHttpServer(turn -> {
                    sentAfterDrain.set(drained.get());
                    turn.awaitHangUp();
                });
                var target = connect(server.config(), lengths(16, 2), false)) {
            server.pages.put("/metrics", turn -> turn.whole(200, "llamacpp:requests_processing 0"));
            PointPlan plan = PointPlan.of(new Load.Synchronous(), new Rule.MaxDuration(0.3));
            var _ = target.measure(plan);
            server.pages.put("/metrics", turn -> {
                int reading = stalls.incrementAndGet();
                if (reading == 1) {
                    turn.awaitHangUp();
                }
                drained.set(reading > 2);
                turn.whole(200, "llamacpp:requests_processing " + (drained.get() ? 0 : 1));
            });
            var _ = target.measure(plan);

            assertThat(sentAfterDrain).isTrue();
        }
    }

    @Test
    void aServerWithNoPageGivesNoFigures() throws IOException {
        try (var server = new ScriptedHttpServer(ScriptedHttpServer.Turn::succeed)) {
            assertThat(server.measure(1).server()).isEqualTo(ServerStats.UNKNOWN);
        }
    }
}
