package dev.kneecap.load.client;

import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.TargetFailedException;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.load.client.config.ClientConfig;
import dev.kneecap.load.client.http.Endpoint;
import dev.kneecap.load.client.request.LengthCorrection;
import dev.kneecap.load.text.Tokenizer;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Runs the client against a stub in this process, so that the first point's requests do not wait for classes to load
 * and code to compile. The user's server sees none of it.
 */
final class Rehearsal {
    /** A point with this many streams, or requests a second, would swamp code that is not fully compiled. */
    private static final int HEAVY_LOAD = 200;

    private static final double BRIEF_SECONDS = 1;
    private static final double THOROUGH_SECONDS = 4;
    private static final long QUIET_POLL_MILLIS = 40;
    /** The compilers' work belongs to the process, and so does this. */
    private static final AtomicReference<Double> REHEARSED_SECONDS = new AtomicReference<>(0.0);

    private static final int STREAMS = 32;
    private static final int REQUESTS = 1000;
    private static final int TOKENS = 12;
    private static final double MAX_ROUND_SECONDS = 0.25;
    private static final Pattern CONTENT_LENGTH = Pattern.compile("(?i)content-length: (\\d+)");

    private Rehearsal() {}

    /** Does nothing if the process has rehearsed enough for such a point. */
    static void before(PointPlan plan, Session real, Tokenizer tokenizer, Watcher watcher) {
        boolean heavy = Math.min(plan.load().value(), Math.min(plan.load().maxConcurrency(), plan.requestLimit()))
                >= HEAVY_LOAD;
        double wanted = heavy ? THOROUGH_SECONDS : BRIEF_SECONDS;
        double had = Objects.requireNonNull(REHEARSED_SECONDS.getAndAccumulate(wanted, Math::max));
        if (had >= wanted) {
            return;
        }
        long deadline = System.nanoTime() + Math.round(1e9 * (wanted - had));
        BooleanSupplier goOn = () -> System.nanoTime() < deadline && !watcher.isInterrupted();
        try (var stub = new ServerSocket(0, STREAMS, InetAddress.ofLiteral("127.0.0.1"))) {
            Thread.ofPlatform().daemon().start(() -> accept(stub));
            ClientConfig config = ClientConfig.builder("http://127.0.0.1:" + stub.getLocalPort())
                    .format(real.format())
                    .build();
            var runner = new PointRunner(
                    new Session(Endpoint.reach(real.endpoint().loops(), config), "stub", List.of(), tokenizer),
                    _ -> Stream.generate(() -> Request.of(64, TOKENS)).iterator(),
                    tokenizer,
                    new LengthCorrection(true),
                    null,
                    Watcher.NONE);
            while (goOn.getAsBoolean()) {
                var _ = runner.measure(PointPlan.of(
                        new Load.Concurrent(STREAMS),
                        new Rule.MaxCompleted(REQUESTS),
                        new Rule.Deadline(MAX_ROUND_SECONDS)));
                if (heavy) {
                    awaitQuiet(goOn);
                }
            }
        } catch (IOException | TargetFailedException noLoopback) {
            // The point starts cold, and is marked as client-limited if that distorts it.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Leaves the processors to the compilers until they have caught up. */
    private static void awaitQuiet(BooleanSupplier goOn) throws InterruptedException {
        Duration before;
        do {
            before = processorTime();
            Thread.sleep(QUIET_POLL_MILLIS);
        } while (processorTime().minus(before).toMillis() > QUIET_POLL_MILLIS / 4 && goOn.getAsBoolean());
    }

    private static Duration processorTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
    }

    private static void accept(ServerSocket stub) {
        List<byte[]> response = response();
        try {
            while (true) {
                Socket socket = stub.accept();
                Thread.ofPlatform().daemon().start(() -> serve(socket, response));
            }
        } catch (IOException closed) {
            // The rehearsal is over.
        }
    }

    private static void serve(Socket socket, List<byte[]> response) {
        try (socket) {
            socket.setTcpNoDelay(true);
            var in = new BufferedInputStream(socket.getInputStream());
            while (true) {
                Matcher length = CONTENT_LENGTH.matcher(readHead(in));
                in.skipNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0);
                for (byte[] piece : response) {
                    socket.getOutputStream().write(piece);
                }
            }
        } catch (IOException closed) {
            // The round is over.
        }
    }

    private static String readHead(InputStream in) throws IOException {
        var head = new StringBuilder();
        for (int lastFour = 0; lastFour != 0x0D0A0D0A; ) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException();
            }
            head.append((char) next);
            lastFour = lastFour << 8 | next;
        }
        return head.toString();
    }

    /** It has the variety of a real stream, as compiled code is thrown away when a branch is first taken. */
    private static List<byte[]> response() {
        var events = new ArrayList<String>();
        events.add(chunk("{\"role\":\"assistant\",\"content\":\"\"}", "null", 0));
        List<String> texts = List.of(" the", ".\\n", " caf\u00e9", "\\u4e2d");
        for (int token = 1; token <= TOKENS; token++) {
            String field = token == 1 ? "reasoning_content" : "content";
            String delta = "{\"" + field + "\":\"" + texts.get(token % texts.size()) + "\"}";
            events.add(chunk(delta, token == TOKENS ? "\"length\"" : "null", token));
        }
        events.add("{\"choices\": [], \"usage\": {\"prompt_tokens\": 64, \"completion_tokens\": " + TOKENS
                + ", \"prompt_tokens_details\": {\"cached_tokens\": 0}}, \"timings\": {\"prompt_ms\": 0.5}}");
        events.add("[DONE]");
        var pieces = new ArrayList<String>();
        pieces.add("HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n");
        for (String event : events) {
            String data = "data: " + event + "\n\n";
            pieces.add(Integer.toHexString(data.getBytes(StandardCharsets.UTF_8).length) + "\r\n" + data + "\r\n");
        }
        pieces.add("0\r\n\r\n");
        return pieces.stream()
                .map(piece -> piece.getBytes(StandardCharsets.UTF_8))
                .toList();
    }

    private static String chunk(String delta, String finishReason, int tokens) {
        return "{\"id\":\"chatcmpl-0123456789abcdef\",\"object\":\"chat.completion.chunk\",\"created\":1700000000,"
                + "\"choices\":[{\"index\":0,\"delta\":" + delta + ",\"logprobs\":null,\"finish_reason\":"
                + finishReason
                + "}],\"usage\":"
                + (tokens % 2 == 0 ? "{\"prompt_tokens\":64,\"completion_tokens\":" + tokens + "}" : "null")
                + "}";
    }
}
