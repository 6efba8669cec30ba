package dev.kneecap.load.serve;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.streams.WriteStream;

/** Writes a reply's tokens as they come. What a slow reader has yet to take is a count, not a queue of bytes. */
final class TokenStream implements RealTimeServer.Listener {
    private static final int MAX_TOKENS_PER_WRITE = 64;

    private final WriteStream<Buffer> out;
    private final ReplyFormat format;
    private final int outputTokens;
    private int generated;
    private int sent;

    TokenStream(WriteStream<Buffer> out, ReplyFormat format, int outputTokens) {
        this.out = out;
        this.format = format;
        this.outputTokens = outputTokens;
        out.drainHandler(_ -> generated(generated));
    }

    @Override
    public void generated(int tokens) {
        generated = tokens;
        while (sent < generated && !out.writeQueueFull()) {
            int from = sent;
            // Counted before the write, which can call the drain handler.
            sent = Math.min(generated, from + MAX_TOKENS_PER_WRITE);
            Buffer events = format.events(from, sent);
            var _ = sent < outputTokens ? out.write(events) : out.end(events);
        }
    }
}
