package dev.kneecap.formats.results;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.formats.table.Row;
import dev.kneecap.formats.table.TextFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What a file's path says of its run, once the parts that are expected to differ from run to run are blanked. */
final class PathNumbers {
    private static final String DIGITS = "\\d+(?:\\.\\d+)?";
    private static final Pattern NUMBER = Pattern.compile(DIGITS + "|(?<![a-z])inf(?=qps|[^a-z]|$)");
    private static final Pattern STAMP = Pattern.compile(
            "20\\d\\d-?[01]\\d-?[0-3]\\d(?:[-_t ]?[0-2]\\d[-:_]?[0-5]\\d(?:[-:_]?[0-5]\\d)?)?|(?<!\\d)1\\d{9}(?!\\d)");
    private static final String COUNTED = "run|rep|repeat|trial|try|attempt|seed|iter|iteration|stage";
    private static final Pattern COUNTER =
            Pattern.compile("(?<![a-z])(" + COUNTED + "|__p)[-_= ]?\\d+|__(p|stage)\\d+");
    private static final Pattern COUNTER_LABEL =
            Pattern.compile("(?i)(" + COUNTED + ")([-_]?(id|number|index))?|date|time|timestamp");

    private PathNumbers() {}

    /** Runs whose files are named alike, but for dates, counters, and numbers that are each run's own. */
    static List<List<Found>> families(List<Found> runs) {
        return alike(runs, found -> plain(found.file()));
    }

    /** The same, by the names of their folders alone. */
    static List<List<Found>> folders(List<Found> runs) {
        return alike(runs, found -> plain(found.file().resolveSibling("result")));
    }

    private static List<List<Found>> alike(List<Found> runs, Function<Found, String> path) {
        List<List<Found>> families = new ArrayList<>();
        for (List<Found> ofForm : Found.split(runs, found -> form(path.apply(found)))) {
            int[] telling = IntStream.range(
                            0, numbers(path.apply(ofForm.getFirst())).size())
                    .filter(place -> !ofForm.stream()
                            .allMatch(found -> isOwn(numbers(path.apply(found)).get(place), found)))
                    .toArray();
            families.addAll(Found.split(
                    ofForm,
                    found -> IntStream.of(telling)
                            .mapToObj(numbers(path.apply(found))::get)
                            .toList()));
        }
        return families;
    }

    private static String form(String path) {
        return NUMBER.matcher(path).replaceAll("\0");
    }

    private static List<Double> numbers(String path) {
        return NUMBER.matcher(path)
                .results()
                .map(number -> value(number.group()))
                .toList();
    }

    /** Whether a label only numbers the run, or repeats its load. */
    static boolean saysNothing(String key, String value, Found found) {
        return COUNTER_LABEL.matcher(key).matches()
                || (key.matches("(?i).*(conc|rate|qps|rps|load|users|streams|prompts).*")
                        && NUMBER.matcher(value).matches()
                        && isOwn(value(value), found));
    }

    /** The one number in which these files' paths differ, by file. Empty if they differ in any other way. */
    static Map<Path, Double> theOneThatVaries(List<Path> files) {
        if (files.stream().map(file -> form(plain(file))).distinct().count() > 1) {
            return Map.of();
        }
        List<List<Double>> numbers =
                files.stream().map(file -> numbers(plain(file))).toList();
        int[] varying = IntStream.range(0, numbers.getFirst().size())
                .filter(place ->
                        numbers.stream().map(each -> each.get(place)).distinct().count() > 1)
                .toArray();
        return varying.length != 1
                ? Map.of()
                : IntStream.range(0, files.size())
                        .boxed()
                        .collect(
                                Collectors.toMap(files::get, i -> numbers.get(i).get(varying[0])));
    }

    /** The number at {@code {}} in the last place where the pattern fits the path. */
    static double matching(String pattern, Path file) {
        String[] around = pattern.split("\\{\\w*}", -1);
        BadInputException.require(around.length == 2, "--load-from: a pattern has one {}, where the number is");
        return Pattern.compile(
                        Pattern.quote(around[0]) + "(?<!\\d)(" + DIGITS + "|inf)(?!\\d)" + Pattern.quote(around[1]))
                .matcher(file.toAbsolutePath().normalize().toString().replace('\\', '/'))
                .results()
                .map(match -> value(match.group(1)))
                .reduce((_, last) -> last)
                .orElseThrow(() -> new BadInputException(file + ": its path does not fit " + Row.quote(pattern)));
    }

    private static boolean isOwn(double value, Found found) {
        long sent = found.trial().succeeded()
                + Objects.requireNonNullElse(found.trial().failed(), 0L);
        return value == found.load() || value == (double) sent || Double.isInfinite(value);
    }

    private static double value(String number) {
        return number.equals("inf") ? Double.POSITIVE_INFINITY : Double.parseDouble(number);
    }

    private static String plain(Path file) {
        String path = file.toAbsolutePath()
                .normalize()
                .resolveSibling(TextFile.stem(file))
                .toString()
                .toLowerCase(Locale.ROOT);
        return COUNTER.matcher(STAMP.matcher(path).replaceAll("")).replaceAll("");
    }
}
