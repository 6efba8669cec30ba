package dev.kneecap.analysis.workload;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a prompt holds. */
public sealed interface Content {
    /** Made-up text that starts with the {@code tokens} tokens of the shared prefix numbered {@code id}. */
    record SharedPrefix(int id, int tokens) implements Content {}

    /** A data set's own words. */
    record Text(@Nullable String system, String user) implements Content {}

    /** Made-up text in blocks of {@code blockTokens}; equal ids stand for equal blocks, as in a Mooncake trace. */
    record HashedBlocks(List<Long> ids, int blockTokens) implements Content {}
}
