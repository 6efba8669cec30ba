package dev.kneecap.load.progress;

import dev.kneecap.analysis.BadInputException;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.PemTrustOptions;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends {@code PATCH {"progress": 0..100}} as a run goes on. The run only ever stores a number; a thread of this class
 * sends the latest one, one request at a time, so a slow or dead endpoint costs the run nothing.
 */
public final class ProgressEndpoint implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration INTERVAL = Duration.ofSeconds(1);
    private static final Duration TIMEOUT = Duration.ofSeconds(60);
    /** How long the end of a run waits for its last update. */
    private static final Duration LAST_WAIT = Duration.ofSeconds(2);

    private static final double URGENT_RISE = 2;
    private static final double ALMOST_DONE = 99;

    /**
     * Where updates go.
     *
     * @param caFile certificates to trust for this endpoint alone, in PEM
     */
    public record Address(
            String url, @Nullable String token, @Nullable Path caFile, boolean verify) {
        public Address {
            BadInputException.require(isHttp(url), "--progress-url must be an http or https URL");
            BadInputException.require(
                    token == null || token.matches("[ -~]*"), "--progress-auth holds a character that a header cannot");
            BadInputException.require(
                    caFile == null || Files.isReadable(caFile), "--progress-ca-file cannot be read: " + caFile);
        }

        private static boolean isHttp(String url) {
            try {
                var uri = new URI(url);
                return uri.getRawAuthority() != null
                        && List.of("http", "https").contains(String.valueOf(uri.getScheme()));
            } catch (URISyntaxException e) {
                return false;
            }
        }

        @Override
        public String toString() {
            return "the progress endpoint";
        }
    }

    private final Address address;
    private final Consumer<String> warnings;
    private final Thread sender;
    private final CountDownLatch started = new CountDownLatch(1);
    private volatile double percent;
    private volatile boolean closing;
    private boolean warned;

    public ProgressEndpoint(Address address, Consumer<String> warnings) {
        this.address = address;
        this.warnings = warnings;
        sender = Thread.ofPlatform().daemon().name("progress").start(this::sendUpdates);
    }

    /** Takes the share of the run that is done. Only {@link #finished} reports 100. */
    public synchronized void update(double fraction) {
        percent = Math.max(percent, Math.min(ALMOST_DONE, 100 * fraction));
    }

    public synchronized void finished() {
        percent = 100;
    }

    private void sendUpdates() {
        Vertx vertx = Vertx.vertx(new VertxOptions()
                .setEventLoopPoolSize(1)
                .setUseDaemonThread(true)
                .setFileSystemOptions(new FileSystemOptions().setClassPathResolvingEnabled(false)));
        try {
            HttpClient client = vertx.createHttpClient(clientOptions());
            started.countDown();
            double sent = -1;
            long dueNanos = System.nanoTime();
            while (!closing || percent > sent) {
                double latest = percent;
                if (latest > sent && (closing || latest >= sent + URGENT_RISE || System.nanoTime() >= dueNanos)) {
                    dueNanos = System.nanoTime() + INTERVAL.toNanos();
                    send(client, latest);
                    sent = latest;
                } else {
                    Thread.sleep(POLL);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException e) {
            warn(e.getClass().getSimpleName());
        } finally {
            started.countDown();
            var _ = vertx.close();
        }
    }

    private HttpClientOptions clientOptions() {
        var options = new HttpClientOptions().setTrustAll(!address.verify()).setVerifyHost(address.verify());
        return address.caFile() == null
                ? options
                : options.setTrustOptions(
                        new PemTrustOptions().addCertPath(address.caFile().toString()));
    }

    private void send(HttpClient client, double value) {
        var request = new RequestOptions()
                .setMethod(HttpMethod.PATCH)
                .setAbsoluteURI(address.url())
                .setTimeout(TIMEOUT.toMillis())
                .putHeader("Content-Type", "application/json");
        if (address.token() != null) {
            request.putHeader("Authorization", "Bearer " + address.token());
        }
        // Only the status and the kind of failure are ever shown, as a URL or a reply may hold the token.
        String failure = client.request(request)
                .compose(open -> open.send(Buffer.buffer("{\"progress\": " + Math.floor(100 * value) / 100 + "}")))
                .compose(response ->
                        response.end().map(response.statusCode() < 300 ? "" : "HTTP " + response.statusCode()))
                .recover(cause ->
                        Future.succeededFuture(cause.getClass().getSimpleName().replace("Annotated", "")))
                .await();
        if (!failure.isEmpty()) {
            warn(failure);
        }
    }

    private void warn(String cause) {
        if (!warned) {
            warned = true;
            warnings.accept("a progress update failed (" + cause + "); the run goes on");
        }
    }

    @Override
    public void close() {
        closing = true;
        try {
            // After a very short run the client may still be loading, which is no fault of the endpoint's.
            var _ = started.await(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
            var _ = sender.join(LAST_WAIT);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
