package dev.kneecap.load.serve;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.streams.WriteStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TokenStreamTest {
    /** Full after every write, until it is read. */
    private static final class SlowReader implements WriteStream<Buffer> {
        final Buffer received = Buffer.buffer();
        Handler<Void> drained;
        boolean full;
        boolean ended;

        @Override
        public Future<Void> write(Buffer data) {
            received.appendBuffer(data);
            full = true;
            return Future.succeededFuture();
        }

        @Override
        public Future<Void> end() {
            ended = true;
            return Future.succeededFuture();
        }

        @Override
        public boolean writeQueueFull() {
            return full;
        }

        @Override
        public WriteStream<Buffer> drainHandler(Handler<Void> handler) {
            drained = handler;
            return this;
        }

        @Override
        public WriteStream<Buffer> exceptionHandler(Handler<Throwable> handler) {
            return this;
        }

        @Override
        public WriteStream<Buffer> setWriteQueueMaxSize(int maxSize) {
            return this;
        }
    }

    @Test
    void nothingPilesUpForASlowReaderAndNothingIsLost() {
        var request = new CompletionRequest(true, 5, 1000, true, CompletionRequest.Delivery.STREAM_WITH_RUNNING_USAGE);
        var format = new ReplyFormat(request, 1, "\"m\"");
        var reader = new SlowReader();
        var stream = new TokenStream(reader, format, 1000);

        IntStream.rangeClosed(1, 1000).forEach(stream::generated);
        assertThat(reader.received).isEqualTo(format.events(0, 1));

        for (int read = 0; read < 100; read++) {
            reader.full = false;
            reader.drained.handle(null);
        }
        assertThat(reader.ended).isTrue();
        assertThat(reader.received).isEqualTo(format.events(0, 1000));
    }
}
