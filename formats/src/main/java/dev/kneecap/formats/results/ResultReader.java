package dev.kneecap.formats.results;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.result.Results;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.formats.table.Table;
import dev.kneecap.formats.table.TextFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads results from any mix of files and folders. */
public final class ResultReader {
    private static final int MAX_FILES = 20_000;
    private static final int MAX_DEPTH = 12;
    /** In order of preference, where a tool wrote one result in several forms. */
    private static final List<String> EXTENSIONS =
            List.of("json", "jsonl", "yaml", "yml", "csv", "tsv", "txt", "md", "log");

    private final ReadOptions options;
    private final Notes notes = new Notes();
    private final Map<Path, ResultFile> files = new LinkedHashMap<>();

    private ResultReader(ReadOptions options) {
        this.options = options;
    }

    /** The curves in the order of their files. Where files use the same name, it gets the file in front. */
    public static Results read(List<Path> paths, ReadOptions options) {
        var reader = new ResultReader(options);
        for (Path path : paths) {
            if (Files.isDirectory(path)) {
                reader.addFolder(path);
            } else {
                reader.files.computeIfAbsent(path, reader::readNamed);
            }
        }
        List<Sweep> sweeps =
                Names.unique(new Grouping(options, reader.notes).sweeps(List.copyOf(reader.files.values())));
        return new Results(sweeps, reader.notes.all());
    }

    /** Whether this file would be read as part of its folder. */
    public static boolean isResult(Path file) {
        return Files.isRegularFile(file)
                && EXTENSIONS.contains(extension(file))
                && Table.isText(file)
                && ResultFile.read(file, ReadOptions.NONE, _ -> {}).isPresent();
    }

    private ResultFile readNamed(Path file) {
        // A pipe can be read only once, so it is left to the table reader.
        Optional<ResultFile> known =
                Files.isRegularFile(file) ? ResultFile.read(file, options, notes.about(file)) : Optional.empty();
        ResultFile result = known.orElseGet(() -> ResultFile.table(file, options, notes.about(file)));
        BadInputException.require(
                !result.sweeps().isEmpty() || !result.runs().isEmpty(), file + ": the report has no curves");
        return result;
    }

    private void addFolder(Path folder) {
        Set<Path> stems = new HashSet<>();
        for (Path file : list(folder)) {
            Path stem = file.resolveSibling(TextFile.stem(file).replaceFirst("\\.full$", ""));
            if (stems.contains(stem)) {
                continue;
            }
            Optional<ResultFile> result =
                    Table.isText(file) ? ResultFile.read(file, options, notes.about(file)) : Optional.empty();
            if (result.isPresent()
                    && !(result.get().saved() && result.get().sweeps().isEmpty())) {
                stems.add(stem);
                files.putIfAbsent(file, result.get());
            } else {
                notes.add("passed over: not a result in a known format", List.of(file));
            }
        }
        BadInputException.require(!stems.isEmpty(), folder + ": the folder holds no result in a known format");
    }

    private static List<Path> list(Path folder) {
        try (Stream<Path> tree = Files.walk(folder.resolve("."), MAX_DEPTH)) {
            List<Path> found = tree.limit(MAX_FILES + 1L).map(Path::normalize).toList();
            BadInputException.require(
                    found.size() <= MAX_FILES,
                    folder + ": the folder holds over " + MAX_FILES + " files; name a smaller one");
            return found.stream()
                    .filter(file -> Files.isRegularFile(file) && EXTENSIONS.contains(extension(file)))
                    .filter(file -> !isHidden(folder.toAbsolutePath()
                            .normalize()
                            .relativize(file.toAbsolutePath().normalize())))
                    .sorted(Comparator.comparing((Path file) -> Names.sortKey(file.resolveSibling(TextFile.stem(file))))
                            .thenComparingInt(file -> EXTENSIONS.indexOf(extension(file))))
                    .toList();
        } catch (IOException | UncheckedIOException e) {
            throw new BadInputException(folder + ": cannot list the folder (" + e.getMessage() + ")", e);
        }
    }

    private static boolean isHidden(Path within) {
        return IntStream.range(0, within.getNameCount())
                .anyMatch(i -> within.getName(i).toString().startsWith("."));
    }

    private static String extension(Path file) {
        String name = String.valueOf(file.getFileName());
        return name.substring(name.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT);
    }
}
