package dev.kneecap.load.client.reply;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The byte-level path against the plain one: a line reader and Jackson's tree. */
class FastPathTest {
    private static final List<String> PIECES =
            List.of("a", " the", "中", "😀", "\\n", "\\\"", "\\\\", "\\/", "\\u00e9", "\\ud83d\\ude00", "data: ", "}");
    private static final List<String> ODD_VALUES = List.of(
            "null",
            "true",
            "false",
            "0",
            "-1",
            "2.0",
            "1e3",
            "123456789012",
            "\"\"",
            "\"error\"",
            "[]",
            "{}",
            "[{\"text\":\"x\"},{}]",
            "{\"a\":[1,-0.5E-3,{\"b\":null}]}");
    private static final byte[] DAMAGE = "\"\\{}[],: 0-e.untx\t".getBytes(StandardCharsets.UTF_8);

    /** Writes chunks; with {@code oddness} above zero, some values and keys are ones that no server should send. */
    private record Author(Random random, double oddness) {
        String chunk() {
            return object(
                    "id",
                    string(),
                    "object",
                    "\"chat.completion.chunk\"",
                    "error",
                    "null",
                    "choices",
                    random.nextInt(8) == 0 ? "[]" : "[" + choice() + "]",
                    "usage",
                    usage(),
                    "timings",
                    pick(ODD_VALUES));
        }

        private String choice() {
            String delta = object(
                    "role",
                    "\"assistant\"",
                    "content",
                    string(),
                    "reasoning",
                    string(),
                    "reasoning_content",
                    string(),
                    "refusal",
                    "null",
                    "tool_calls",
                    "[]");
            return object(
                    "index",
                    "0",
                    "delta",
                    delta,
                    "text",
                    string(),
                    "message",
                    "null",
                    "usage",
                    "null",
                    "finish_reason",
                    string());
        }

        private String usage() {
            return object(
                    "prompt_tokens",
                    count(),
                    "completion_tokens",
                    count(),
                    "prompt_tokens_details",
                    object("cached_tokens", count()),
                    "completion_tokens_details",
                    object("reasoning_tokens", count()));
        }

        private String count() {
            return Integer.toString(random.nextInt(1 << random.nextInt(20)));
        }

        private String string() {
            return Stream.generate(() -> pick(PIECES))
                    .limit(random.nextInt(4))
                    .collect(Collectors.joining("", "\"", "\""));
        }

        private String pick(List<String> options) {
            return options.get(random.nextInt(options.size()));
        }

        private String object(String... keysAndValues) {
            String space = random.nextBoolean() ? "" : " ";
            var members = new ArrayList<String>();
            for (int index = 0; index < keysAndValues.length; index += 2) {
                String key = "\"" + keysAndValues[index] + "\":" + space;
                if (random.nextInt(4) > 0) {
                    members.add(key + keysAndValues[index + 1]);
                }
                if (random.nextDouble() < oddness) {
                    members.add(key + pick(ODD_VALUES));
                }
            }
            Collections.shuffle(members, random);
            return "{" + String.join("," + space, members) + "}";
        }
    }

    @Property(seed = "11", tries = 500)
    void theScannerTakesOrdinaryChunks(@ForAll long seed) {
        String text = new Author(new Random(seed), 0).chunk();
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        assertThat(new ChunkScanner().read(bytes, 0, bytes.length)).isNotNull().isEqualTo(ChunkTree.read(text));
    }

    @Property(seed = "12", tries = 200)
    void whateverTheScannerTakesItReadsAsTheTreeDoes(@ForAll long seed) {
        var random = new Random(seed);
        var scanner = new ChunkScanner();
        for (int trial = 0; trial < 100; trial++) {
            byte[] bytes = new Author(random, 0.04).chunk().getBytes(StandardCharsets.UTF_8);
            for (int blows = random.nextInt(3); blows > 0; blows--) {
                bytes[random.nextInt(bytes.length)] =
                        random.nextBoolean() ? DAMAGE[random.nextInt(DAMAGE.length)] : (byte) random.nextInt();
            }
            int length = random.nextInt(10) == 0 ? random.nextInt(bytes.length) : bytes.length;
            String text = new String(bytes, 0, length, StandardCharsets.UTF_8);
            Chunk fast = scanner.read(bytes, 0, length);
            if (fast != null) {
                assertThat(fast).as(text).isEqualTo(ChunkTree.read(text));
            }
        }
    }

    @Property(seed = "13", tries = 300)
    void aStreamReadsTheSameHoweverItIsSplit(@ForAll long seed) {
        var random = new Random(seed);
        var author = new Author(random, 0.03);
        String newline = author.pick(List.of("\n", "\r\n", "\r"));
        String body = Stream.generate(() -> author.pick(List.of("data: ", "data:", ": ")) + author.chunk())
                .limit(random.nextInt(12))
                .collect(Collectors.joining(newline + newline));
        List<Chunk> plain = body.lines()
                .filter(line -> line.startsWith("data:"))
                .map(line -> ChunkTree.read(line.substring("data:".length())))
                .toList();

        var heard = new ArrayList<Object>();
        var stream = new EventStream(new ChunkScanner(), new EventStream.Listener() {
            @Override
            public void chunk(Chunk chunk) {
                heard.add(chunk);
            }

            @Override
            public void done() {
                heard.add("done");
            }

            @Override
            public void failed(int code, String message) {
                heard.add(message);
            }
        });
        byte[] bytes = body.getBytes(StandardCharsets.UTF_8);
        for (int from = 0; from < bytes.length; ) {
            int to = Math.min(bytes.length, from + 1 + random.nextInt(1 << random.nextInt(11)));
            stream.feed(bytes, from, to);
            from = to;
        }
        stream.end();
        assertThat(heard).isEqualTo(plain);
    }
}
