package dev.kneecap.load.client.reply;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Splits a body into server-sent events, however its bytes were cut on the way. A data line that is whole JSON is an
 * event at once, since not every server sends the blank line; one that is not waits for the rest of its event.
 */
final class EventStream {
    /** The longest line or event. A reply that is not streamed has the same limit. */
    static final int MAX_BYTES = 16 << 20;

    private static final byte[] DATA = "data:".getBytes(StandardCharsets.US_ASCII);
    private static final byte[] NOTHING = {};
    /** Above this, the room that one long line took is given back. */
    private static final int KEPT_BYTES = 4096;

    interface Listener {
        void chunk(Chunk chunk);

        void done();

        void failed(int code, String message);
    }

    private final Listener listener;
    private final ChunkScanner scanner;
    private byte[] partial = NOTHING;
    private int partialLength;
    private boolean afterCarriageReturn;
    private boolean errorEvent;
    private @Nullable ByteArrayOutputStream unfinishedData;

    EventStream(ChunkScanner scanner, Listener listener) {
        this.scanner = scanner;
        this.listener = listener;
    }

    void feed(byte[] bytes, int from, int to) {
        int start = from;
        while (start < to) {
            boolean secondHalf = afterCarriageReturn && bytes[start] == '\n';
            afterCarriageReturn = false;
            int end = lineEnd(bytes, start, to);
            if (end == to) {
                keep(bytes, start, to);
                return;
            }
            if (partialLength > 0) {
                keep(bytes, start, end);
                takePartial();
            } else if (!secondHalf) {
                line(bytes, start, end);
            }
            afterCarriageReturn = bytes[end] == '\r';
            start = end + 1;
        }
    }

    /** The body ended in good order, so what is left is its last line. */
    void end() {
        takePartial();
        endEvent();
    }

    private static int lineEnd(byte[] bytes, int from, int to) {
        for (int index = from; index < to; index++) {
            if (bytes[index] == '\n' || bytes[index] == '\r') {
                return index;
            }
        }
        return to;
    }

    private void keep(byte[] bytes, int from, int to) {
        int length = partialLength + to - from;
        if (length > MAX_BYTES) {
            tooLong();
            return;
        }
        if (length > partial.length) {
            partial = Arrays.copyOf(partial, Math.min(2 * length, MAX_BYTES));
        }
        System.arraycopy(bytes, from, partial, partialLength, to - from);
        partialLength = length;
    }

    private void tooLong() {
        listener.failed(0, "an event is longer than %d MiB".formatted(MAX_BYTES >> 20));
    }

    private void takePartial() {
        line(partial, 0, partialLength);
        partialLength = 0;
        partial = partial.length > KEPT_BYTES ? NOTHING : partial;
    }

    private void line(byte[] bytes, int from, int to) {
        if (from == to) {
            endEvent();
        } else if (to - from >= DATA.length && Arrays.equals(bytes, from, from + DATA.length, DATA, 0, DATA.length)) {
            data(bytes, from + DATA.length, to);
        } else if (bytes[from] == 'e') {
            otherField(new String(bytes, from, to - from, StandardCharsets.UTF_8));
        }
    }

    private void data(byte[] bytes, int from, int to) {
        if (unfinishedData == null && !errorEvent) {
            Chunk chunk = scanner.read(bytes, from, to);
            if (chunk != null) {
                listener.chunk(chunk);
                return;
            }
            if (deliver(new String(bytes, from, to - from, StandardCharsets.UTF_8))) {
                return;
            }
        }
        if (unfinishedData == null) {
            unfinishedData = new ByteArrayOutputStream();
        }
        unfinishedData.write(bytes, from, to - from);
        unfinishedData.write('\n');
        if (unfinishedData.size() > MAX_BYTES) {
            tooLong();
        }
    }

    private boolean deliver(String data) {
        String text = data.strip();
        if (text.equals("[DONE]")) {
            listener.done();
        } else if (!text.isEmpty()) {
            Chunk chunk = ChunkTree.read(text);
            if (chunk == null) {
                return false;
            }
            listener.chunk(chunk);
        }
        return true;
    }

    private void otherField(String line) {
        if (line.startsWith("event:")) {
            errorEvent = line.substring("event:".length()).strip().equals("error");
        } else if (line.startsWith("error:")) {
            // Older llama-server builds report an error in a field of their own.
            complain(line.substring("error:".length()));
        }
    }

    private void endEvent() {
        if (unfinishedData == null && !errorEvent) {
            return;
        }
        String data = unfinishedData == null ? "" : unfinishedData.toString(StandardCharsets.UTF_8);
        unfinishedData = null;
        if (errorEvent) {
            errorEvent = false;
            complain(data);
        } else if (!deliver(data)) {
            listener.failed(0, "an event is not a JSON object: " + data.strip());
        }
    }

    private void complain(String text) {
        ServerError error = ServerError.parse(text.strip());
        listener.failed(error.code(), ReplyTally.ERROR_IN_REPLY + error.message());
    }
}
