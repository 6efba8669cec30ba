package dev.kneecap.kernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class TeamTest {
    @Test
    void everyPieceRunsOnceAndNoMemberIsShared() {
        try (Team team = new Team(3)) {
            var busy = new AtomicIntegerArray(3);
            for (int pieces = 0; pieces < 40; pieces++) {
                int[] runs = new int[pieces];
                team.run(
                        (member, piece) -> {
                            assertThat(busy.getAndIncrement(member)).isZero();
                            runs[piece]++;
                            busy.decrementAndGet(member);
                        },
                        pieces);
                assertThat(Arrays.stream(runs).filter(count -> count == 1).count())
                        .isEqualTo(pieces);
            }
        }
    }

    @Test
    void aSleepingWorkersFailureReachesTheCallerAndSpoilsNoLaterJob() throws InterruptedException {
        try (Team team = new Team(2)) {
            Thread.sleep(20);
            var arrived = new java.util.concurrent.Phaser(2);
            Rows.assertRefused(
                    () -> team.run(
                            (member, _) -> {
                                arrived.arriveAndAwaitAdvance();
                                if (member == 1) {
                                    throw new IllegalArgumentException("from the worker");
                                }
                            },
                            2),
                    "from the worker");
            var runs = new AtomicInteger();
            team.run((_, _) -> runs.incrementAndGet(), 5);
            assertThat(runs).hasValue(5);
        }
    }

    @Test
    void aClosedTeamRefusesWorkInsteadOfHanging() {
        Team team = new Team(2);
        team.close();
        assertThatThrownBy(() -> team.run((_, _) -> {}, 2)).hasMessageContaining("closed");
    }
}
