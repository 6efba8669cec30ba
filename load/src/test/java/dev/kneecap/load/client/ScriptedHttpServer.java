package dev.kneecap.load.client;

import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.analysis.workload.Spread;
import dev.kneecap.analysis.workload.SyntheticWorkload;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.load.client.config.ClientConfig;
import dev.kneecap.load.client.reply.Events;
import dev.kneecap.load.text.Tokenizer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A loopback server on bare sockets, so that a test decides every byte and how each connection ends. */
final class ScriptedHttpServer implements AutoCloseable {
    interface Script {
        void answer(Turn turn) throws Exception;
    }

    final List<Turn> posts = new CopyOnWriteArrayList<>();
    final Map<String, Script> pages = new ConcurrentHashMap<>();

    private final ServerSocket listener = new ServerSocket(0, 1024, InetAddress.ofLiteral("127.0.0.1"));
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final Script script;

    ScriptedHttpServer(Script script) throws IOException {
        this.script = script;
        pages.put("/v1/models", turn -> turn.whole(200, "{\"data\":[{\"id\":\"listed\"}]}"));
        Thread.ofVirtual().start(() -> {
            try {
                while (true) {
                    Socket socket = listener.accept();
                    sockets.add(socket);
                    Thread.ofVirtual().start(() -> serve(socket));
                }
            } catch (IOException closed) {
                // The test is over.
            }
        });
    }

    String url() {
        return "http://127.0.0.1:" + listener.getLocalPort();
    }

    ClientConfig.Builder config() {
        return ClientConfig.builder(url());
    }

    /** Measures one point of 16-token prompts that ask for 100 tokens. */
    static Measurement measure(ClientConfig.Builder config, Load load, Rule... rules) {
        try (LiveTarget target = connect(config, lengths(16, 100), false)) {
            return target.measure(PointPlan.of(load, rules));
        }
    }

    static LiveTarget connect(ClientConfig.Builder config, Workload workload, boolean correctLengths) {
        return LiveTarget.connect(config.build(), workload, Tokenizer.bundled(), correctLengths, Watcher.NONE);
    }

    static Workload lengths(int prompt, int output) {
        return SyntheticWorkload.of(Spread.fixed(prompt), Spread.fixed(output));
    }

    Measurement measure(int requests) {
        return measure(config(), new Load.Synchronous(), new Rule.MaxRequests(requests));
    }

    long connectionsUsed() {
        return posts.stream().map(turn -> turn.socket).distinct().count();
    }

    private void serve(Socket socket) {
        try (socket) {
            socket.setTcpNoDelay(true);
            var in = new BufferedInputStream(socket.getInputStream());
            for (int count = 1; !socket.isClosed(); count++) {
                var turn = new Turn(socket, in, count);
                if (turn.body.isMissingNode()) {
                    pages.getOrDefault(turn.uri.split("\\?", 2)[0], page -> page.whole(404, "no such page"))
                            .answer(turn);
                } else {
                    synchronized (this) {
                        turn.index = posts.size();
                        posts.add(turn);
                    }
                    script.answer(turn);
                }
            }
        } catch (Exception hungUp) {
            // The client's counts show whether that was expected.
        }
    }

    @Override
    public void close() throws IOException {
        kill();
    }

    void kill() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    /** One request, and the means to answer it. */
    static final class Turn {
        final Socket socket;
        final String uri;
        final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        final JsonNode body;
        final long arrivedNanos;
        final int countOnConnection;
        int index;

        private final InputStream in;
        private boolean streaming;

        Turn(Socket socket, InputStream in, int countOnConnection) throws IOException {
            this.socket = socket;
            this.in = in;
            this.countOnConnection = countOnConnection;
            uri = line().split(" ", 3)[1];
            arrivedNanos = System.nanoTime();
            for (String line = line(); !line.isEmpty(); line = line()) {
                String[] header = line.split(": ", 2);
                headers.put(header[0], header[1]);
            }
            int length = Integer.parseInt(headers.getOrDefault("content-length", "0"));
            body = JsonMapper.shared().readTree(in.readNBytes(length));
        }

        private String line() throws IOException {
            var line = new StringBuilder();
            for (int next = in.read(); next != '\n'; next = in.read()) {
                if (next < 0) {
                    throw new IOException("closed");
                }
                line.append((char) next);
            }
            return line.toString().strip();
        }

        String prompt() {
            return body.path("messages")
                    .valueStream()
                    .map(message -> message.path("content").stringValue())
                    .collect(Collectors.joining());
        }

        void raw(String text) throws IOException {
            socket.getOutputStream().write(text.getBytes(StandardCharsets.UTF_8));
        }

        void whole(int status, String text, String... extraHeaders) throws IOException {
            String more = Arrays.stream(extraHeaders).map(line -> line + "\r\n").collect(Collectors.joining());
            raw("HTTP/1.1 " + status + " X\r\n" + more + "content-length: "
                    + text.getBytes(StandardCharsets.UTF_8).length + "\r\n\r\n" + text);
        }

        private String framed(String text) {
            String head = streaming ? "" : "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n";
            streaming = true;
            return head + Integer.toHexString(text.getBytes(StandardCharsets.UTF_8).length) + "\r\n" + text + "\r\n";
        }

        void send(String events) throws IOException {
            raw(framed(events));
        }

        /** The events, then {@code [DONE]} and the end of the body. */
        void finish(String events) throws IOException {
            raw(framed(events + Events.DONE) + "0\r\n\r\n");
        }

        void succeed() throws IOException {
            finish(Events.content("a") + Events.content("b") + Events.usage(2));
        }

        void reset() throws IOException {
            socket.setSoLinger(true, 0);
            socket.close();
        }

        void awaitHangUp() throws IOException {
            in.transferTo(OutputStream.nullOutputStream());
        }
    }
}
