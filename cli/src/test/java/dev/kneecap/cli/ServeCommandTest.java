package dev.kneecap.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class ServeCommandTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    private int kneecap(String arguments) {
        return Kneecap.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(arguments.split(" ", -1));
    }

    @Test
    void servesTheBackendAtTheUrlThatItPrints() throws Exception {
        var status = new FutureTask<>(() -> kneecap("serve --port 0 --backend kind=sim,kv_blocks=9999"));
        Thread serving = Thread.ofPlatform().start(status);
        try {
            while (serving.isAlive() && !out.toString().endsWith("\n")) {
                Thread.sleep(10);
            }
            String url = out.toString().strip();
            assertThat(url).as("%s", err).startsWith("http://127.0.0.1:");
            try (InputStream metrics = URI.create(url + "/metrics").toURL().openStream()) {
                assertThat(new String(metrics.readAllBytes(), UTF_8)).contains("num_gpu_blocks=\"9999\"");
            }
        } finally {
            serving.interrupt();
        }
        assertThat(status.get()).isEqualTo(Kneecap.INTERRUPTED);
    }

    @Test
    void aBusyPortIsBadInput() throws IOException {
        try (var taken = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
            assertThat(kneecap("serve --port " + taken.getLocalPort())).isEqualTo(Kneecap.BAD_INPUT);
            assertThat(err.toString()).contains("cannot listen", "port " + taken.getLocalPort());
            assertThat(out.toString()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"--port 70000, 65535", "--port 0 --backend kind=queue, sim"})
    void badOptionsAreNamed(String options, String cause) {
        assertThat(kneecap("serve " + options)).isEqualTo(Kneecap.BAD_INPUT);
        assertThat(err.toString()).contains(cause);
    }
}
