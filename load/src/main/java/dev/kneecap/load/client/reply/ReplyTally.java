package dev.kneecap.load.client.reply;

import dev.kneecap.analysis.log.Reply;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.load.client.config.Redactor;
import dev.kneecap.load.text.Tokenizer;
import org.jspecify.annotations.Nullable;

/** Adds up a reply's chunks: when its tokens came, how many there were, and whether it ended well. */
final class ReplyTally implements EventStream.Listener {
    static final String ERROR_IN_REPLY = "error in the reply: ";

    private final Transcript transcript;
    private double now;
    private int chunks;
    private double firstSeconds = Double.NaN;
    private double firstOutputSeconds = Double.NaN;
    private double lastSeconds = Double.NaN;
    private double longestGapSeconds;
    private int firstChunkCount;
    private int firstChunkCharacters;
    private boolean sawReasoning;

    /** The chunks with a choice but no text since the last that had tokens, and when the latest came. */
    private int blanks;

    private double lastBlankSeconds;

    private int reasoningTokens;
    private int promptTokens = Chunk.UNKNOWN;
    private int cachedTokens = Chunk.UNKNOWN;
    private int countedTokens;
    private int chunksWhenCounted;
    private boolean finished;
    private boolean done;
    private Reply.@Nullable Failure failure;

    ReplyTally(boolean keepContent) {
        transcript = new Transcript(keepContent);
    }

    /** The time of the chunks that follow. */
    void at(double seconds) {
        now = seconds;
    }

    @Override
    public void chunk(Chunk chunk) {
        if (isOver()) {
            return;
        }
        if (chunk.hasTokens()) {
            arrived(chunk.hasOutput());
            transcript.add(chunk);
            sawReasoning |= !chunk.reasoning().isEmpty();
            if (chunks == 1) {
                firstChunkCount = chunk.completionTokens();
                firstChunkCharacters = transcript.characters();
            }
        } else if (chunks > 0 && chunk.hasChoice()) {
            blank(chunk);
        }
        // Some gateways fill in zeros where they have no count.
        if (chunk.completionTokens() > 0) {
            countedTokens = chunk.completionTokens();
            chunksWhenCounted = chunks;
            finished |= !chunk.hasChoice();
        }
        reasoningTokens = Math.max(reasoningTokens, chunk.reasoningTokens());
        promptTokens = chunk.promptTokens() > 0 ? chunk.promptTokens() : promptTokens;
        cachedTokens = chunk.cachedTokens() >= 0 ? chunk.cachedTokens() : cachedTokens;
        if (chunk.error() != null || !chunk.finishReason().isEmpty() || transcript.isTooLong()) {
            judge(chunk);
        }
    }

    /** A special token has no text, and a model that is told to ignore its end can go on with nothing else. */
    private void blank(Chunk chunk) {
        if (countedTokens > 0 && chunk.completionTokens() > countedTokens) {
            arrived(false);
        } else if (chunk.finishReason().isEmpty() && chunk.completionTokens() <= 0) {
            blanks++;
            lastBlankSeconds = now;
        }
    }

    private void judge(Chunk chunk) {
        if (chunk.error() != null) {
            failed(chunk.error().code(), ERROR_IN_REPLY + chunk.error().message());
        } else if (chunk.finishReason().equals("error") || chunk.finishReason().equals("abort")) {
            failed(0, "the server gave up on the reply (finish_reason=" + chunk.finishReason() + ")");
        } else if (transcript.isTooLong()) {
            failed(0, ReplyReader.TOO_LONG);
        } else {
            finished = true;
        }
    }

    private void arrived(boolean output) {
        if (chunks++ == 0) {
            firstSeconds = now;
        } else {
            longestGapSeconds = Math.max(longestGapSeconds, now - lastSeconds);
        }
        lastSeconds = now;
        blanks = 0;
        if (output && Double.isNaN(firstOutputSeconds)) {
            firstOutputSeconds = now;
        }
    }

    @Override
    public void done() {
        if (isOver()) {
            return;
        }
        if (chunks == 0 && countedTokens == 0) {
            failed(0, "the reply holds no tokens");
            return;
        }
        if (chunks == 0) {
            // Special tokens have no text, so all that is known is that they had come by now.
            arrived(false);
            chunksWhenCounted = 1;
        }
        done = true;
    }

    @Override
    public void failed(int code, String message) {
        if (!isOver()) {
            failure = new Reply.Failure(code, message);
        }
    }

    boolean isOver() {
        return done || failure != null;
    }

    /** Whether the server said that the reply is whole, which makes up for a missing {@code [DONE]}. */
    boolean isFinished() {
        return finished;
    }

    Reply.@Nullable Failure failure() {
        return failure;
    }

    int chunks() {
        return chunks;
    }

    double lastTokenSeconds() {
        return lastSeconds;
    }

    int promptTokens() {
        return promptTokens;
    }

    String content() {
        return transcript.content();
    }

    /**
     * For a reply with no usage. A token seldom holds two words, so more words than chunks show that chunks hold several
     * tokens, and only the text can then say how many.
     */
    private int tokensShown(Tokenizer tokenizer) {
        if (transcript.words() <= chunks) {
            return 0;
        }
        String start = transcript.start();
        double perCharacter = (double) tokenizer.count(start) / Math.max(1, start.codePointCount(0, start.length()));
        return (int) Math.max(transcript.words(), Math.round(perCharacter * transcript.characters()));
    }

    /** The tokens that took no part of the time after the first chunk; reasoning that was never streamed came before it. */
    private int firstChunkTokens(int tokens, int hiddenTokens) {
        if (firstChunkCount > 0) {
            return firstChunkCount;
        }
        int shown = tokens - hiddenTokens;
        // With no running count, the first chunk's share of the text stands for its share of the tokens.
        long share = (long) (shown - blanks) * firstChunkCharacters / Math.max(1, transcript.characters());
        return hiddenTokens + Math.clamp(share, 1, Math.max(1, shown - blanks - chunks + 1));
    }

    /** A reply that is not over was cut off. Our own counts stand in for missing ones; 0 if we have none. */
    Reply reply(
            int ownPromptTokens,
            int ownOutputTokens,
            TokenEstimates estimates,
            Tokenizer tokenizer,
            Redactor redactor) {
        Status status = failure != null ? Status.ERRORED : done ? Status.SUCCESSFUL : Status.INCOMPLETE;
        int uncounted = chunks - chunksWhenCounted;
        int tokens = countedTokens + estimates.tokensIn(uncounted);
        if (countedTokens == 0) {
            tokens = ownOutputTokens > 0 ? ownOutputTokens : Math.max(tokens, tokensShown(tokenizer));
        } else if (done && uncounted == 0) {
            estimates.learn(chunks, tokens);
        }
        double stall = chunks > 1 ? longestGapSeconds : Double.NaN;
        if (!done && chunks > 0) {
            stall = Math.max(longestGapSeconds, now - lastSeconds);
        }
        int hidden = sawReasoning || tokens - reasoningTokens < chunks ? 0 : reasoningTokens;
        // Blank chunks may only keep the connection alive, unless the count has a token to spare for each.
        double endSeconds = blanks > 0 && countedTokens - hidden >= chunks + blanks ? lastBlankSeconds : lastSeconds;
        boolean refused = failure != null && chunks == 0;
        return new Reply(
                status,
                promptTokens > 0 ? promptTokens : refused ? 0 : ownPromptTokens,
                tokens,
                chunks == 0 ? 0 : endSeconds - firstSeconds,
                stall,
                failure == null ? null : new Reply.Failure(failure.httpStatus(), redactor.message(failure.message())),
                new Reply.Wire(
                        chunks,
                        firstChunkTokens(tokens, hidden),
                        firstOutputSeconds - firstSeconds,
                        cachedTokens,
                        uncounted > 0 || promptTokens <= 0,
                        transcript.words(),
                        transcript.characters(),
                        redactor.hide(transcript.start())));
    }
}
