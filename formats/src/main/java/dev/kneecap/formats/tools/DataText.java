package dev.kneecap.formats.tools;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** A GuideLLM data option in one spelling, whichever version of it, or Kneecap, saved it. */
public final class DataText {
    private static final Pattern PAIR =
            Pattern.compile("(\\w++)[\\\\\"']*+\\s*+[=:](?!//)\\s*+[\\\\\"']*+([^,\\\\\"'{}\\[\\]]++)");
    /** What chooses among a workload's requests, or repeats a default, without making it another workload. */
    private static final Pattern IMMATERIAL =
            Pattern.compile("(kind|random_seed|seed|samples|split)=.*|turns=1|.*=(null|None)");

    private static final Pattern FOLDERS = Pattern.compile("^.*[/\\\\](?=[^/\\\\]+\\.(?:jsonl?|csv|txt|parquet)$)");
    private static final int MAX_CHARS = 10_000;

    private DataText() {}

    /** Such as {@code output_tokens=128,prompt_tokens=256}. A file goes by its name, as folders differ by machine. */
    public static String of(JsonNode data) {
        JsonNode one = data.isArray() && data.size() == 1 ? data.get(0) : data;
        String whole = one.isContainer() ? one.toString() : Values.text(one);
        String text = whole.substring(0, Math.min(whole.length(), MAX_CHARS));
        List<String> pairs = PAIR.matcher(text)
                .results()
                .map(pair -> pair.group(1) + "=" + plain(pair.group(2)))
                .toList();
        return pairs.isEmpty()
                ? plain(text.replaceAll("[\\[\\]{}'\"]", ""))
                : pairs.stream()
                        .filter(IMMATERIAL.asMatchPredicate().negate())
                        .sorted()
                        .collect(Collectors.joining(","));
    }

    private static String plain(String value) {
        return FOLDERS.matcher(value.strip()).replaceFirst("").replaceFirst("^(\\d+)\\.0$", "$1");
    }
}
