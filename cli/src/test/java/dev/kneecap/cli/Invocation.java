package dev.kneecap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What one command line printed, and its exit status. */
record Invocation(int status, String out, String err) {
    static Invocation of(Object... arguments) {
        var out = new StringWriter();
        var err = new StringWriter();
        String[] args = Stream.of(arguments).map(String::valueOf).toArray(String[]::new);
        int status = Kneecap.commandLine(args)
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(args);
        return new Invocation(status, out.toString(), err.toString());
    }

    /** Splits the line at spaces, and sends its files to the folder. */
    static Invocation in(Path folder, String line, Object... more) {
        return of(Stream.of(line.strip().split("\\s+"), more, new Object[] {"--output-dir", folder})
                .flatMap(Arrays::stream)
                .toArray());
    }

    JsonNode json() {
        assertThat(status).as(err).isZero();
        return JsonMapper.shared().readTree(out);
    }

    JsonNode curves() {
        return json().get("curves");
    }

    static JsonNode read(Path file) {
        return JsonMapper.shared().readTree(file);
    }

    static List<String> filesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }
}
