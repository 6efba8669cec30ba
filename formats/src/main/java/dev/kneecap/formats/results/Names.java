package dev.kneecap.formats.results;

import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.formats.table.TextFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Gives each curve a short name of its own. */
final class Names {
    private static final int SHORTEST = 3;

    /** A curve, and the files that it came from. */
    record Placed(Sweep sweep, List<Path> files) {}

    private Names() {}

    /** Puts {@code stage_2} before {@code stage_10}. */
    static String sortKey(Path file) {
        return Pattern.compile("\\d+")
                .matcher(file.toString())
                .replaceAll(digits -> "0".repeat(Math.max(0, 20 - digits.group().length())) + digits.group());
    }

    /** One file's name, or the folder that holds several. */
    static String ofFiles(List<Path> files) {
        return files.size() == 1
                ? TextFile.stem(files.getFirst())
                : String.valueOf(folder(files).getFileName());
    }

    static List<Sweep> unique(List<Placed> placed) {
        List<String> names = placed.stream().map(each -> each.sweep().name()).toList();
        names = told(
                placed,
                names,
                (each, alike) -> alike.stream().allMatch(other -> other.files().equals(each.files()))
                        ? ""
                        : sourceOf(each, alike));
        names = told(placed, names, Names::setupOf);
        names = told(
                placed,
                names,
                (each, alike) ->
                        differing(each, alike, one -> one.sweep().curve().axis().name()));
        names = told(
                placed,
                names,
                (each, alike) ->
                        differing(each, alike, one -> one.sweep().lengths().describe()));
        names = told(placed, names, (each, alike) -> " (" + (alike.indexOf(each) + 1) + ")");
        List<String> chosen = names;
        return IntStream.range(0, placed.size())
                .mapToObj(i -> placed.get(i).sweep().named(chosen.get(i)))
                .toList();
    }

    /** Adds to each name that is shared: in front if the addition ends with a colon, and else behind. */
    private static List<String> told(
            List<Placed> placed, List<String> names, BiFunction<Placed, List<Placed>, String> addition) {
        Map<String, List<Placed>> byName = new HashMap<>();
        IntStream.range(0, names.size())
                .forEach(i -> byName.computeIfAbsent(names.get(i), _ -> new ArrayList<>())
                        .add(placed.get(i)));
        return IntStream.range(0, names.size())
                .mapToObj(i -> {
                    List<Placed> alike = byName.getOrDefault(names.get(i), List.of());
                    String more = alike.size() > 1 ? addition.apply(placed.get(i), alike) : "";
                    return more.endsWith(": ") ? more + names.get(i) : names.get(i) + more;
                })
                .toList();
    }

    private static String sourceOf(Placed each, List<Placed> alike) {
        if (each.files().size() == 1) {
            return each.files().getFirst() + ": ";
        }
        Path folder = folder(each.files());
        if (alike.stream().filter(other -> folder(other.files()).equals(folder)).count() == 1) {
            return Path.of("").toAbsolutePath().relativize(folder) + ": ";
        }
        String start = each.files().stream()
                .map(TextFile::stem)
                .reduce(Names::commonStart)
                .orElse("")
                .replaceFirst("[\\d._ -]+$", "");
        return start.length() < SHORTEST
                        || alike.stream()
                                .allMatch(other ->
                                        TextFile.stem(other.files().getFirst()).startsWith(start))
                ? ""
                : "/" + start;
    }

    private static String setupOf(Placed each, List<Placed> alike) {
        String text = settings(each).entrySet().stream()
                .filter(setting -> alike.stream()
                        .anyMatch(other ->
                                !setting.getValue().equals(settings(other).get(setting.getKey()))))
                .map(setting -> setting.getKey().equals("data")
                        ? setting.getValue()
                        : setting.getKey() + "=" + setting.getValue())
                .limit(SHORTEST)
                .collect(Collectors.joining(", "));
        return text.isEmpty() ? "" : " (" + text + ")";
    }

    private static Map<String, String> settings(Placed placed) {
        Map<String, String> all = new TreeMap<>(placed.sweep().setup().server());
        all.putAll(placed.sweep().setup().workload());
        return all;
    }

    private static String differing(Placed each, List<Placed> alike, Function<Placed, String> trait) {
        return alike.stream().map(trait).distinct().count() > 1 ? " (" + trait.apply(each) + ")" : "";
    }

    private static String commonStart(String one, String other) {
        int same = Arrays.mismatch(one.toCharArray(), other.toCharArray());
        return same < 0 ? one : one.substring(0, same);
    }

    private static Path folder(List<Path> files) {
        Path folder = files.getFirst().toAbsolutePath().normalize();
        for (Path file : files) {
            while (folder.getParent() != null
                    && !file.toAbsolutePath().normalize().resolveSibling("").startsWith(folder)) {
                folder = folder.getParent();
            }
        }
        return folder;
    }
}
