package dev.kneecap.load.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.kneecap.sim.batch.Deployment;
import dev.kneecap.sim.batch.SchedulerConfig;
import dev.kneecap.sim.cost.Step;
import dev.kneecap.sim.cost.StepCost;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RealTimeServerTest {
    /** Every step takes 10 ms. */
    private static final StepCost TEN_MILLISECONDS = new StepCost() {
        @Override
        public double seconds(Step step) {
            return 0.01;
        }

        @Override
        public double secondsPerContextToken(int decodes) {
            return 0;
        }
    };

    private final ManualClock clock = new ManualClock();
    private final List<String> warnings = new ArrayList<>();

    private static final class ManualClock implements RealTimeServer.Clock {
        double now;
        double due;
        Runnable task;

        @Override
        public double seconds() {
            return now;
        }

        @Override
        public void wakeAt(double dueSeconds, Runnable next) {
            assertThat(task).isNull();
            due = dueSeconds;
            task = next;
        }

        void fire(double lateSeconds) {
            Runnable running = task;
            task = null;
            now = Math.max(now, due + lateSeconds);
            running.run();
        }

        void fireUntilIdle(double lateSeconds) {
            while (task != null) {
                fire(lateSeconds);
            }
        }
    }

    private RealTimeServer server(int maxNumSeqs, int kvBlocks) {
        var config = new SchedulerConfig(maxNumSeqs, 2048, 16, kvBlocks, 0, 4096, true);
        return new RealTimeServer(new Deployment("a \"b\"", config, TEN_MILLISECONDS), clock, warnings::add);
    }

    private static double metric(RealTimeServer server, String name) {
        return Prometheus.value(server.metrics(), name);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.004, 0.035})
    void lateTimersDoNotSlowTheSimulatedClock(double lateSeconds) {
        var tokens = new AtomicInteger();
        server(4, 1000).submit(10, 1000, tokens::set);
        clock.fireUntilIdle(lateSeconds);

        assertThat(tokens).hasValue(1000);
        assertThat(clock.now).isCloseTo(10 + lateSeconds / 2, within(lateSeconds / 2 + 1e-9));
        assertThat(warnings).isEmpty();
    }

    @Test
    void aServerThatFallsBehindDeliversOnceAndWarnsOnce() {
        var deliveries = new ArrayList<Integer>();
        server(4, 1000).submit(10, 100, deliveries::add);
        clock.fireUntilIdle(0.495);

        assertThat(deliveries).containsExactly(50, 100);
        assertThat(warnings).singleElement().asString().contains("cannot keep up", "495 ms");
    }

    @Test
    void anArrivalDoesNotJoinStepsThatWereDueBeforeIt() {
        RealTimeServer server = server(4, 1000);
        server.submit(10, 100, _ -> {});
        clock.now = 0.055;
        server.submit(10, 1, _ -> {});
        clock.fireUntilIdle(0);

        assertThat(metric(server, "request_queue_time_seconds_sum")).isCloseTo(0.005, within(1e-9));
        assertThat(metric(server, "time_to_first_token_seconds_sum")).isCloseTo(0.01 + 0.015, within(1e-9));
    }

    @Test
    void theHistogramsFollowAQueueOfThree() {
        RealTimeServer server = server(1, 1000);
        for (int i = 0; i < 3; i++) {
            server.submit(20, 10, _ -> {});
        }
        assertThat(metric(server, "num_requests_running")).isEqualTo(1);
        assertThat(metric(server, "num_requests_waiting")).isEqualTo(2);
        assertThat(metric(server, "kv_cache_usage_perc")).isEqualTo(2.0 / 999);
        clock.fireUntilIdle(0.025);

        assertThat(metric(server, "request_queue_time_seconds_sum")).isCloseTo(0 + 0.1 + 0.2, within(1e-9));
        assertThat(metric(server, "time_to_first_token_seconds_sum")).isCloseTo(0.01 + 0.11 + 0.21, within(1e-9));
        assertThat(metric(server, "e2e_request_latency_seconds_sum")).isCloseTo(0.1 + 0.2 + 0.3, within(1e-9));
        assertThat(metric(server, "inter_token_latency_seconds_count")).isEqualTo(27);
        assertThat(metric(server, "prompt_tokens_total")).isEqualTo(60);
        assertThat(server.metrics())
                .contains(
                        "vllm:time_to_first_token_seconds_bucket{engine=\"0\",model_name=\"a \\\"b\\\"\",le=\"0.05\"} 1\n")
                .contains("block_size=\"16\"", "num_gpu_blocks=\"1000\"", "le=\"+Inf\"} 27\n");
    }

    @Test
    void preemptedRequestsGetEveryTokenAndQueueOnlyOnce() {
        RealTimeServer server = server(4, 12);
        int[] tokens = new int[8];
        IntStream.range(0, 8).forEach(i -> server.submit(16, 100, count -> tokens[i] = count));
        clock.fireUntilIdle(0.002);

        assertThat(tokens).containsOnly(100);
        assertThat(metric(server, "num_preemptions_total")).isPositive();
        assertThat(metric(server, "request_queue_time_seconds_count")).isEqualTo(8);
        assertThat(metric(server, "inter_token_latency_seconds_count")).isEqualTo(8 * 99);
    }

    @Test
    void requestsThatAreGivenUpLeaveNothingBehind() {
        RealTimeServer server = server(1, 1000);
        List<Runnable> giveUps = List.of(server.submit(20, 1000, _ -> {}), server.submit(20, 1000, _ -> {}));
        clock.fire(0);
        giveUps.forEach(Runnable::run);
        clock.fireUntilIdle(0);

        assertThat(server.unfinished()).isZero();
        assertThat(metric(server, "kv_cache_usage_perc")).isZero();
        assertThat(metric(server, "generation_tokens_total")).isEqualTo(2);
        assertThat(metric(server, "request_queue_time_seconds_count")).isEqualTo(1);
        assertThat(metric(server, "e2e_request_latency_seconds_count")).isZero();
    }
}
