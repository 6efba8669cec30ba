package dev.kneecap.formats.timings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TimingLogTest {
    private static final String HEADER = "arrival_time,input_tokens,output_tokens,ttft_ms,e2e_ms\n";

    @TempDir
    Path folder;

    private Path file(String text) throws IOException {
        return Files.writeString(folder.resolve("log.csv"), text);
    }

    @Test
    void requestsAreSortedAndTimedFromTheFirst() throws IOException {
        var log = TimingLog.read(file(HEADER + "1700000002,7,9,250,500\n1700000000,5,9,125,1000\n"))
                .orElseThrow();

        assertThat(log).extracting(each -> each.firstTokenSeconds()).containsExactly(0.125, 2.25);
        assertThat(log).extracting(each -> each.lastTokenSeconds()).containsExactly(1.0, 2.5);
    }

    @Test
    void unixMillisecondsAreNotTakenForSeconds() throws IOException {
        Path file = file(HEADER + "1700000000000,5,9,125,1000\n");

        assertThatThrownBy(() -> TimingLog.read(file)).hasMessageContaining("too large to be seconds");
    }

    @Test
    void aBrokenFirstRowIsNamedAndASweepIsLeftAlone() throws IOException {
        assertThat(TimingLog.read(file("load,ttft_ms\n1,5\n"))).isEmpty();
        assertThatThrownBy(() -> TimingLog.read(file(HEADER + "0,5,9\n"))).hasMessageContaining("line 2");
    }
}
