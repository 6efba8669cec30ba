package dev.kneecap.analysis.theory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.kneecap.analysis.BadInputException;
import org.junit.jupiter.api.Test;

class SteadyStateTest {
    private static final int ANY = QueueModel.UNBOUNDED;

    @Test
    void openQueuesMatchTheTextbookFormulas() {
        assertThat(SteadyState.open(QueueModel.exponential(1, 10), 6).latencySeconds())
                .isCloseTo(1 / (10 - 6.0), within(1e-12));
        assertThat(SteadyState.open(QueueModel.exponential(2, 1), 1.5).latencySeconds())
                .isCloseTo(1 / (1 - 0.75 * 0.75), within(1e-12));
        var md1 = new QueueModel(1, 1, QueueModel.Service.DETERMINISTIC, 0, ANY, 0);
        assertThat(SteadyState.open(md1, 0.5).latencySeconds()).isCloseTo(1.5, within(1e-12));
        assertThat(SteadyState.open(md1, 1)).isEqualTo(new SteadyState(1, Double.POSITIVE_INFINITY, 0));
    }

    @Test
    void aFullyLoadedFiniteQueueIsEquallyOftenInEachState() {
        SteadyState state = SteadyState.open(new QueueModel(1, 1, QueueModel.Service.EXPONENTIAL, 1, 4, 0), 1);
        assertThat(new double[] {state.lostShare(), state.latencySeconds()})
                .containsExactly(new double[] {0.2, 2.5}, within(1e-12));
    }

    @Test
    void aClosedLoopMatchesMeanValueAnalysis() {
        var queue = new QueueModel(1, 10, QueueModel.Service.EXPONENTIAL, 1, ANY, 2);
        double queued = 0;
        for (int users = 1; users <= 2000; users++) {
            double latency = (1 + queued) / 10;
            queued = users / (latency + 2) * latency;
            assertThat(SteadyState.closed(queue, users).latencySeconds()).isCloseTo(latency, withinPercentage(1e-7));
        }
    }

    @Test
    void aQueueWithNoClosedFormIsRefused() {
        var md2 = new QueueModel(2, 1, QueueModel.Service.DETERMINISTIC, 0, ANY, 0);
        assertThatThrownBy(() -> SteadyState.open(md2, 1)).isInstanceOf(BadInputException.class);
    }
}
