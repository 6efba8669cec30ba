package dev.kneecap.jmh.client;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/**
 * A loopback server that answers every POST with vLLM's chunks on a fixed schedule, each in a write of its own. It does
 * as little as it can, on one thread, and records how late it was itself.
 */
final class PacedServer implements AutoCloseable {
    static final int TOKENS_PER_REPLY = 100;

    private static final long FIRST_TOKEN_NANOS = 100_000_000;
    /** A selector's own timeout is in whole milliseconds, which is all the error that the client is allowed. */
    private static final long POLL_NANOS = 20_000;

    private static final int BACKLOG = 16_384;
    private static final Pattern CONTENT_LENGTH = Pattern.compile("(?i)content-length: (\\d+)");
    private static final String CHUNK_START =
            "{\"id\":\"chatcmpl-9f2c4e7a1b3d4c5e8f60718293a4b5c6\",\"object\":\"chat.completion.chunk\","
                    + "\"created\":1798907268,\"model\":\"meta-llama/Llama-3.1-8B-Instruct\",\"choices\":[";
    private static final ByteBuffer NOT_FOUND = direct("HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\n\r\n");
    private static final ByteBuffer HEAD =
            direct("HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"
                    + event(choice("\"role\":\"assistant\",\"content\":\"\"", "null"), 0));
    private static final List<ByteBuffer> TOKENS = IntStream.rangeClosed(1, TOKENS_PER_REPLY)
            .mapToObj(PacedServer::token)
            .toList();

    private static final class Peer {
        final SocketChannel channel;
        final StringBuilder request = new StringBuilder();
        long readNanos;
        long dueNanos;
        int sent;

        Peer(SocketChannel channel) {
            this.channel = channel;
        }
    }

    private final long gapNanos;
    private final Selector selector = Selector.open();
    private final ServerSocketChannel listener = ServerSocketChannel.open();
    private final ByteBuffer incoming = ByteBuffer.allocate(1 << 16);
    private final PriorityQueue<Peer> schedule = new PriorityQueue<>(Comparator.comparingLong(peer -> peer.dueNanos));
    private final DescriptiveStatistics firstTokenMs = new DescriptiveStatistics();
    private final Thread thread;
    private long tokens;
    private volatile boolean closed;

    PacedServer(int gapMillis) throws IOException {
        gapNanos = gapMillis * 1_000_000L;
        listener.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), BACKLOG);
        listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
        thread = Thread.ofPlatform().daemon().start(this::serve);
    }

    private static ByteBuffer token(int count) {
        List<String> words = List.of(" the", " server", ",", " throughput", " of", ".\\n", " and", " latency");
        boolean last = count == TOKENS_PER_REPLY;
        String delta = "\"content\":\"" + words.get(count % words.size()) + "\"";
        String event = event(choice(delta, last ? "\"length\"" : "null"), count);
        return direct(last ? event + event("", count) + framed("[DONE]") + "0\r\n\r\n" : event);
    }

    private static String choice(String delta, String finishReason) {
        return "{\"index\":0,\"delta\":{" + delta + "},\"logprobs\":null,\"finish_reason\":" + finishReason
                + ",\"token_ids\":null}";
    }

    private static String event(String choice, int tokens) {
        return framed(CHUNK_START + choice + "],\"usage\":{\"prompt_tokens\":256,\"total_tokens\":" + (256 + tokens)
                + ",\"completion_tokens\":" + tokens + "}}");
    }

    private static String framed(String data) {
        String event = "data: " + data + "\n\n";
        return Integer.toHexString(event.length()) + "\r\n" + event + "\r\n";
    }

    private static ByteBuffer direct(String text) {
        return ByteBuffer.allocateDirect(text.length()).put(text.getBytes(StandardCharsets.US_ASCII));
    }

    String url() {
        return "http://127.0.0.1:" + listener.socket().getLocalPort();
    }

    private void serve() {
        try (selector;
                listener) {
            while (!closed) {
                if (schedule.isEmpty()) {
                    selector.select(this::ready);
                } else if (!sendDue() && selector.selectNow(this::ready) == 0) {
                    LockSupport.parkNanos(POLL_NANOS);
                }
            }
            for (SelectionKey key : selector.keys()) {
                key.channel().close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void ready(SelectionKey key) {
        try {
            if (key.attachment() instanceof Peer peer) {
                read(peer);
                return;
            }
            for (SocketChannel channel = listener.accept(); channel != null; channel = listener.accept()) {
                channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
                channel.register(selector, SelectionKey.OP_READ, new Peer(channel));
            }
        } catch (IOException hungUp) {
            key.cancel();
        }
    }

    private void read(Peer peer) throws IOException {
        int count = peer.channel.read(incoming.clear());
        if (count < 0) {
            peer.channel.close();
            return;
        }
        StringBuilder request =
                peer.request.append(new String(incoming.array(), 0, count, StandardCharsets.ISO_8859_1));
        int headEnd = request.indexOf("\r\n\r\n");
        Matcher length = CONTENT_LENGTH.matcher(request).region(0, Math.max(0, headEnd));
        boolean post = length.find();
        if (headEnd < 0 || (post && request.length() < headEnd + 4 + Integer.parseInt(length.group(1)))) {
            return;
        }
        request.setLength(0);
        peer.readNanos = System.nanoTime();
        if (write(peer, post ? HEAD : NOT_FOUND) && post) {
            peer.sent = 0;
            peer.dueNanos = peer.readNanos + FIRST_TOKEN_NANOS;
            schedule.add(peer);
        }
    }

    /** Whether it sent anything. It looks for requests between tokens, so that none waits unseen. */
    private boolean sendDue() throws IOException {
        long now = System.nanoTime();
        if (schedule.element().dueNanos > now) {
            return false;
        }
        Peer peer = schedule.remove();
        if (write(peer, TOKENS.get(peer.sent))) {
            tokens++;
            if (peer.sent == 0) {
                firstTokenMs.addValue((now - peer.readNanos) / 1e6);
            }
            peer.dueNanos += gapNanos;
            if (++peer.sent < TOKENS_PER_REPLY) {
                schedule.add(peer);
            }
        }
        selector.selectNow(this::ready);
        return true;
    }

    private static boolean write(Peer peer, ByteBuffer bytes) {
        try {
            return peer.channel.write(bytes.clear()) == bytes.capacity();
        } catch (IOException hungUp) {
            return false;
        }
    }

    /** The tokens that it sent, once it is closed. */
    long tokens() {
        return tokens;
    }

    /** From reading a request to writing its first token, once it is closed. */
    double medianFirstTokenMs() {
        return firstTokenMs.getPercentile(50);
    }

    @Override
    public void close() {
        closed = true;
        selector.wakeup();
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
