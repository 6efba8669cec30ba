package dev.kneecap.formats.results;

import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What the user must know of the files. A note that holds for many of them is given once. */
final class Notes {
    private static final int MOST_NAMED = 3;
    private static final int MOST_NOTES = 50;

    private final Map<String, Set<Path>> filesByNote = new LinkedHashMap<>();

    Consumer<String> about(Path file) {
        return note -> add(note, List.of(file));
    }

    void add(String note, Collection<Path> files) {
        filesByNote.computeIfAbsent(note, _ -> new LinkedHashSet<>()).addAll(files);
    }

    List<String> all() {
        int more = filesByNote.size() - MOST_NOTES;
        return Stream.concat(
                        filesByNote.entrySet().stream()
                                .limit(MOST_NOTES)
                                .map(note -> named(note.getValue()) + ": " + note.getKey()),
                        more > 0 ? Stream.of(more + " more notes are not shown") : Stream.empty())
                .toList();
    }

    static String named(Collection<Path> files) {
        List<String> names = files.stream().distinct().map(Path::toString).toList();
        return names.size() <= MOST_NAMED
                ? String.join(", ", names)
                : names.getFirst() + " and " + (names.size() - 1) + " more";
    }
}
