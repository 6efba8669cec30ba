package dev.kneecap.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Starts the program in a JVM of its own, for tests that need its working folder, its signals or its death. */
final class Subprocess {
    private Subprocess() {}

    /** The command that stands for {@code kneecap}. Its compiler is the quick one, as the runs are short. */
    private static List<String> command() {
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-cp",
                System.getProperty("java.class.path"),
                Kneecap.class.getName());
    }

    /** Splits the line at spaces, outside single quotes. */
    static List<String> words(String line) {
        return Pattern.compile("'[^']*'|\\S+")
                .matcher(line)
                .results()
                .map(word -> word.group().replace("'", ""))
                .toList();
    }

    /** Both output streams go to the file {@code log} in the folder. */
    static Process start(Path folder, String line) throws IOException {
        return new ProcessBuilder(
                        Stream.concat(command().stream(), words(line).stream()).toList())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile())
                .start();
    }
}
