package dev.kneecap.reports.console;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Rows of text in aligned columns. A column with no content is left out. */
final class TextTable<T> {
    private record Column<T>(String header, boolean alignedRight, Function<T, String> cell) {}

    private final List<Column<T>> columns = new ArrayList<>();

    TextTable<T> left(String header, Function<T, String> cell) {
        columns.add(new Column<>(header, false, cell));
        return this;
    }

    TextTable<T> right(String header, Function<T, String> cell) {
        columns.add(new Column<>(header, true, cell));
        return this;
    }

    String render(List<T> rows) {
        List<StringBuilder> lines =
                Stream.generate(StringBuilder::new).limit(rows.size() + 1L).toList();
        for (Column<T> column : columns) {
            List<String> cells = Stream.concat(
                            Stream.of(column.header()), rows.stream().map(column.cell()))
                    .toList();
            if (cells.stream().skip(1).allMatch(String::isEmpty)) {
                continue;
            }
            int width = cells.stream().mapToInt(String::length).max().orElseThrow();
            for (int i = 0; i < cells.size(); i++) {
                String cell = cells.get(i);
                String padding = " ".repeat(width - cell.length());
                lines.get(i).append("  ").append(column.alignedRight() ? padding + cell : cell + padding);
            }
        }
        return lines.stream()
                .map(line -> line.toString().stripTrailing() + "\n")
                .collect(Collectors.joining());
    }
}
