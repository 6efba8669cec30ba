package dev.kneecap.load.client.reply;

import dev.kneecap.analysis.log.Reply;
import dev.kneecap.load.client.config.Redactor;
import dev.kneecap.load.text.Tokenizer;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads the body of one response. Its first byte decides whether it is a stream or one JSON document, since servers
 * label their bodies carelessly and some ignore {@code stream}.
 */
public final class ReplyReader {
    static final String TOO_LONG = "the reply is longer than %d MiB".formatted(EventStream.MAX_BYTES >> 20);

    private static final int MAX_ERROR_BYTES = 64 << 10;
    private static final int OPENING_BYTES = 200;

    /** What the readers of one thread share. */
    public static final class Shared {
        private final ChunkScanner scanner = new ChunkScanner();
        private final TokenEstimates estimates = new TokenEstimates();
        private final Tokenizer tokenizer;
        private final Redactor redactor;

        public Shared(Tokenizer tokenizer, Redactor redactor) {
            this.tokenizer = tokenizer;
            this.redactor = redactor;
        }
    }

    private final Shared shared;
    private final ReplyTally tally;
    private int httpStatus;
    private @Nullable EventStream events;
    private @Nullable ByteArrayOutputStream document;
    /** The start of the body, as evidence for one that turns out to hold no event. */
    private byte[] opening = {};

    private int refusedPromptTokens;
    private int ownCount;

    /** {@code keepContent} keeps the whole text, for a later turn's history. */
    public ReplyReader(Shared shared, boolean keepContent) {
        this.shared = shared;
        tally = new ReplyTally(keepContent);
    }

    public void began(int status) {
        httpStatus = status;
        if (isRefusal()) {
            document = new ByteArrayOutputStream();
        }
    }

    /** A redirect's own body says nothing of use. */
    public void redirected(String explanation) {
        tally.failed(httpStatus, new ServerError(explanation, 0, 0).describe(httpStatus));
    }

    private boolean isRefusal() {
        return httpStatus != 0 && httpStatus / 100 != 2;
    }

    public void feed(byte[] bytes, int length, double now) {
        tally.at(now);
        if (events != null) {
            events.feed(bytes, 0, length);
        } else {
            feedFirstOrWhole(bytes, length);
        }
    }

    private void feedFirstOrWhole(byte[] bytes, int length) {
        int from = 0;
        if (document == null) {
            // White space keeps a slow reply's connection alive; a negative byte here is part of a byte-order mark.
            while (from < length && bytes[from] <= ' ') {
                from++;
            }
            if (from == length) {
                return;
            }
            opening = Arrays.copyOfRange(bytes, from, Math.min(length, from + OPENING_BYTES));
            if (bytes[from] != '{') {
                events = new EventStream(shared.scanner, tally);
                events.feed(bytes, from, length);
                return;
            }
            document = new ByteArrayOutputStream();
        }
        document.write(bytes, from, length - from);
        if (isRefusal() && document.size() > MAX_ERROR_BYTES) {
            refused();
        } else if (document.size() > EventStream.MAX_BYTES) {
            tally.failed(0, TOO_LONG);
        }
    }

    /** The body ended in good order. */
    public void end(double now) {
        tally.at(now);
        if (tally.isOver()) {
            return;
        }
        if (isRefusal()) {
            refused();
        } else if (document != null) {
            endDocument(document.toString(StandardCharsets.UTF_8));
        } else {
            endStream();
        }
    }

    private void endDocument(String text) {
        Chunk chunk = ChunkTree.read(text);
        if (chunk == null) {
            tally.failed(0, "the reply is not a JSON object: " + text);
            return;
        }
        tally.chunk(chunk);
        tally.done();
        if (chunk.completionTokens() <= 0) {
            ownCount = shared.tokenizer.count(chunk.reasoning()) + shared.tokenizer.count(chunk.content());
        }
    }

    private void endStream() {
        if (events != null) {
            events.end();
        }
        String start = new String(opening, StandardCharsets.UTF_8);
        if (tally.isFinished()) {
            tally.done();
        } else if (tally.chunks() > 0 || start.startsWith("data:")) {
            tally.failed(0, "truncated: the stream ended with no finish_reason and no [DONE]");
        } else {
            tally.failed(0, start.isEmpty() ? "the reply is empty" : "the reply is no event stream: " + start);
        }
    }

    private void refused() {
        ServerError error = ServerError.parse(document == null ? "" : document.toString(StandardCharsets.UTF_8));
        refusedPromptTokens = error.promptTokens();
        tally.failed(httpStatus, error.describe(httpStatus));
    }

    /** The reply will get no further. One that had already ended keeps its result. */
    public void broke(String cause, double now) {
        tally.at(now);
        if (isRefusal()) {
            refused();
        } else {
            tally.failed(0, cause);
        }
    }

    /** Whether the result is settled, though the body may have more bytes. */
    public boolean isOver() {
        return tally.isOver();
    }

    public boolean hasFailed() {
        return tally.failure() != null;
    }

    /** The chunks with tokens so far. */
    public int chunks() {
        return tally.chunks();
    }

    /** NaN if no token has come. */
    public double lastTokenSeconds() {
        return tally.lastTokenSeconds();
    }

    /** The prompt's length as the server counts it; 0 if it has not said. */
    public int serverPromptTokens() {
        return Math.max(refusedPromptTokens, tally.promptTokens());
    }

    /** The output without its reasoning, if it was to be kept. */
    public String content() {
        return tally.content();
    }

    /** The result, once; incomplete unless {@link #isOver}. {@code ownPromptTokens} stands in for a missing count. */
    public Reply reply(int ownPromptTokens, double now) {
        tally.at(now);
        return tally.reply(ownPromptTokens, ownCount, shared.estimates, shared.tokenizer, shared.redactor);
    }
}
