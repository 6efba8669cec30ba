package dev.kneecap.formats.dataset;

import dev.kneecap.analysis.BadInputException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** One pass over a file of prompts, holding one row at a time. Not for use by several threads. */
public final class PromptFile implements Iterator<Prompt>, AutoCloseable {
    public enum Format {
        /** Text if the name ends in {@code .txt} or {@code .text}, since any content could be text; else a table. */
        AUTO,
        /** A prompt a line. */
        TEXT,
        /** CSV, JSON, JSON Lines or ShareGPT, told apart by content. */
        TABLE
    }

    /**
     * How to read a prompt file.
     *
     * @param columnMappings GuideLLM's {@code column_mappings}: for a role such as {@code text_column}, the names that
     *     its column may have. If there are any, the usual names are not used.
     */
    public record Options(Format format, Map<String, List<String>> columnMappings) {
        public static final Options DEFAULTS = new Options(Format.AUTO, Map.of());

        public Options {
            columnMappings = Map.copyOf(columnMappings);
        }
    }

    private final PromptSource source;
    private @Nullable Prompt ahead;

    private PromptFile(PromptSource source) {
        this.source = source;
    }

    /** Reads as far as the first prompt, so that a file with none is refused here and not during a run. */
    public static PromptFile open(Path path, Options options) {
        boolean text = options.format() == Format.TEXT
                || (options.format() == Format.AUTO && path.toString().matches("(?is).*\\.te?xt"));
        PromptFile file =
                new PromptFile(text ? new TextPrompts(path) : new TablePrompts(path, options.columnMappings()));
        try {
            BadInputException.require(
                    file.hasNext(),
                    path + ": the file has no prompts"
                            + (text ? "" : " (a ShareGPT row counts only if it opens with 'human', then 'gpt')"));
            return file;
        } catch (RuntimeException e) {
            file.close();
            throw e;
        }
    }

    @Override
    public boolean hasNext() {
        if (ahead == null) {
            ahead = source.next();
        }
        return ahead != null;
    }

    @Override
    public Prompt next() {
        Prompt prompt = hasNext() ? ahead : null;
        if (prompt == null) {
            throw new NoSuchElementException();
        }
        ahead = null;
        return prompt;
    }

    @Override
    public void close() {
        source.close();
    }
}
