package dev.kneecap.load.text;

import dev.kneecap.analysis.workload.Content;
import dev.kneecap.analysis.workload.Request;
import java.util.Objects;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Writes the prompts of one point, each of an exact length. It belongs to one thread, and uses the tokenizer only while
 * it is constructed.
 *
 * <p>A marker that is new for the point opens every prompt, so that a server's prefix cache holds nothing from earlier
 * points or runs, while prompts that are meant to share a prefix still do. It counts towards the length, and is left
 * out only of a prompt that is too short to hold it.
 */
public final class PromptWriter {
    private final Lexicon lexicon;
    private final String marker;
    private final int markerTokens;
    private final long sharedSeed;
    private final SplittableRandom unique;

    /** With a null marker the seed alone decides the text, and every point gets the same prompts. */
    public PromptWriter(Tokenizer tokenizer, long seed, int pointIndex, @Nullable String marker) {
        lexicon = Lexicon.of(tokenizer);
        this.marker = Objects.requireNonNullElse(marker, "");
        markerTokens = this.marker.isEmpty()
                ? lexicon.openingTokens()
                : tokenizer.count(this.marker + lexicon.pieces().getFirst()) - 1;
        SplittableRandom point = stream(new SplittableRandom(seed).nextLong(), marker == null ? 0 : pointIndex);
        sharedSeed = point.nextLong();
        unique = point.split();
    }

    /**
     * The next prompt. Its system and user text together have {@code tokens} tokens, except that a data set's own
     * words are passed on whole.
     */
    public Prompt write(Request request, int tokens) {
        return switch (request.content()) {
            case null -> new Prompt(null, marked(tokens, unique));
            case Content.SharedPrefix prefix -> afterPrefix(prefix, tokens);
            case Content.HashedBlocks blocks -> new Prompt(null, inBlocks(blocks, tokens));
            case Content.Text(String system, String user) ->
                system == null ? new Prompt(null, marked(user)) : new Prompt(marked(system), user);
        };
    }

    private Prompt afterPrefix(Content.SharedPrefix prefix, int tokens) {
        // A prefix grows if it cannot hold the marker, and shrinks if it leaves the user nothing to say.
        int systemTokens = Math.min(Math.max(prefix.tokens(), markerTokens + 1), tokens - 1 - lexicon.openingTokens());
        if (systemTokens <= lexicon.openingTokens()) {
            return new Prompt(null, marked(tokens, unique));
        }
        return new Prompt(marked(systemTokens, stream(sharedSeed, prefix.id())), plain(tokens - systemTokens, unique));
    }

    /** The marker pushes the blocks along, so it is the end of the prompt that gives way. */
    private String inBlocks(Content.HashedBlocks blocks, int tokens) {
        if (tokens <= markerTokens) {
            return plain(tokens, unique);
        }
        var text = new StringBuilder(marker);
        int left = tokens - markerTokens;
        for (long id : blocks.ids()) {
            int count = Math.min(left, blocks.blockTokens());
            lexicon.append(text, count, stream(sharedSeed, id));
            left -= count;
        }
        lexicon.append(text, left, unique);
        return text.toString();
    }

    private String marked(String text) {
        return marker.isEmpty() ? text : marker + " " + text;
    }

    private String marked(int tokens, SplittableRandom random) {
        return tokens > markerTokens ? extend(marker, tokens - markerTokens, random) : plain(tokens, random);
    }

    private String plain(int tokens, SplittableRandom random) {
        return extend("", Math.max(1, tokens - lexicon.openingTokens()), random);
    }

    private String extend(String start, int pieces, SplittableRandom random) {
        var text = new StringBuilder(start);
        lexicon.append(text, pieces, random);
        return text.toString();
    }

    /** Mixed, so that neighbouring ids do not give streams that are shifts of each other. */
    private static SplittableRandom stream(long seed, long id) {
        return new SplittableRandom(new SplittableRandom(seed + id).nextLong());
    }
}
