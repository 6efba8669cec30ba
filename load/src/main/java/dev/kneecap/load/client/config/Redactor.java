package dev.kneecap.load.client.config;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Makes a server's words safe to keep and to show: servers echo what they were sent, keys included. */
public final class Redactor {
    private static final int MAX_MESSAGE_CHARS = 500;
    /** Fewer characters than this say nothing about a secret, and end ordinary words by chance. */
    private static final int TELLING_CHARS = 4;

    private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\p{Cf}\\s]+");

    /** Longest first, so that a secret that holds another goes whole. */
    private final List<String> spellings;

    public Redactor(Collection<String> secrets) {
        spellings = secrets.stream()
                .flatMap(Redactor::spellings)
                .filter(spelling -> !spelling.isBlank())
                .distinct()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList();
    }

    private static Stream<String> spellings(String secret) {
        String inJson = secret.replace("\\", "\\\\").replace("\"", "\\\"");
        return Stream.of(secret, inJson, inJson.replace("/", "\\/"), URLEncoder.encode(secret, StandardCharsets.UTF_8));
    }

    /** The text may have been cut anywhere, so the start of a secret at its end goes too. */
    public String hide(String text) {
        String hidden = text;
        for (String spelling : spellings) {
            hidden = hidden.replace(spelling, Secret.MASK);
        }
        for (String spelling : spellings) {
            for (int length = spelling.length() - 1; length >= TELLING_CHARS; length--) {
                if (hidden.regionMatches(hidden.length() - length, spelling, 0, length)) {
                    return hidden.substring(0, hidden.length() - length) + Secret.MASK;
                }
            }
        }
        return hidden;
    }

    /** One short line, with no secret and nothing that a terminal would act on. */
    public String message(String text) {
        String line = CONTROLS.matcher(hide(text)).replaceAll(" ").strip();
        return line.length() <= MAX_MESSAGE_CHARS ? line : line.substring(0, MAX_MESSAGE_CHARS) + "...";
    }
}
