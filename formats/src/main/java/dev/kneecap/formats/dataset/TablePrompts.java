package dev.kneecap.formats.dataset;

import dev.kneecap.formats.table.Row;
import dev.kneecap.formats.table.Table;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The prompts in the rows of a CSV or JSON file. */
final class TablePrompts implements PromptSource {
    private final PromptColumns columns;
    private final Table table;
    private @Nullable Boolean shareGpt;

    TablePrompts(Path path, Map<String, List<String>> columnMappings) {
        columns = new PromptColumns(columnMappings);
        table = Table.open(path, columns.expected());
    }

    @Override
    public @Nullable Prompt next() {
        for (Row row = table.next(); row != null; row = table.next()) {
            if (shareGpt == null) {
                shareGpt = columns.readsTextFrom(ShareGpt.COLUMN, row) && ShareGpt.suits(row);
            }
            columns.refuseUnsupported(row);
            Prompt prompt = shareGpt ? ShareGpt.read(row) : columns.read(row);
            if (prompt != null) {
                return prompt;
            }
        }
        return null;
    }

    @Override
    public void close() {
        table.close();
    }
}
