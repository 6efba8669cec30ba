package dev.kneecap.analysis.metrics;

import dev.kneecap.analysis.log.Field;
import dev.kneecap.analysis.log.RequestLog;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.stats.Column;
import org.jspecify.annotations.Nullable;

/**
 * What a whole point used, warm-up included, and how that differed from what it asked for.
 *
 * @param estimatedRequests successful requests whose token counts are ours, as the server sent none
 * @param shortReplies successful requests that got fewer tokens than they asked for
 * @param promptDriftTokens the mean of the server's prompt length less the length that was asked for
 * @param cachedShare the share of prompt tokens that came from the server's prefix cache, if it says
 */
public record Usage(
        long tokens,
        int estimatedRequests,
        int shortReplies,
        double promptDriftTokens,
        @Nullable Double cachedShare) {
    static final Usage NONE = new Usage(0, 0, 0, 0, null);

    static Usage of(RequestLog log) {
        Column prompts = log.column(Field.PROMPT_TOKENS);
        Column outputs = log.column(Field.OUTPUT_TOKENS);
        long tokens = Math.round(prompts.sum(log.size()) + outputs.sum(log.size()));
        if (log.column(Field.WORDS).isConstant() && Double.isNaN(log.get(Field.WORDS, 0))) {
            // No reply came over a network, and a simulated server gives exactly what it is asked for.
            return new Usage(tokens, 0, 0, 0, null);
        }
        int estimated = 0;
        int shortReplies = 0;
        double drift = 0;
        double cached = 0;
        double cacheable = 0;
        for (int id = 0; id < log.size(); id++) {
            if (log.status(id) == Status.SUCCESSFUL) {
                estimated += (int) log.get(Field.ESTIMATED, id);
                shortReplies += outputs.get(id) < log.get(Field.ASKED_OUTPUT_TOKENS, id) ? 1 : 0;
                drift += prompts.get(id) - log.get(Field.ASKED_PROMPT_TOKENS, id);
                if (!Double.isNaN(log.get(Field.CACHED_TOKENS, id))) {
                    cached += log.get(Field.CACHED_TOKENS, id);
                    cacheable += prompts.get(id);
                }
            }
        }
        int counted = log.count(Status.SUCCESSFUL) - estimated;
        return new Usage(
                tokens,
                estimated,
                shortReplies,
                counted == 0 ? 0 : drift / counted,
                cacheable == 0 ? null : cached / cacheable);
    }
}
