package dev.kneecap.formats.dataset;

import org.jspecify.annotations.Nullable;

/** The prompts of one open file. */
sealed interface PromptSource extends AutoCloseable permits TextPrompts, TablePrompts {
    /** Null after the last. */
    @Nullable
    Prompt next();

    @Override
    void close();
}
