package dev.kneecap.formats.dataset;

import dev.kneecap.formats.table.TextFile;
import java.io.BufferedReader;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A prompt a line; blank lines are passed over. */
final class TextPrompts implements PromptSource {
    private final TextFile file;
    private final Iterator<String> lines;
    private long line;

    TextPrompts(Path path) {
        file = TextFile.open(path);
        lines = new BufferedReader(file).lines().iterator();
    }

    @Override
    public @Nullable Prompt next() {
        for (file.startRow(++line); lines.hasNext(); file.startRow(++line)) {
            String text = lines.next().strip();
            if (!text.isEmpty()) {
                return new Prompt(null, List.of(Prompt.Turn.of(text)));
            }
        }
        return null;
    }

    @Override
    public void close() {
        file.close();
    }
}
