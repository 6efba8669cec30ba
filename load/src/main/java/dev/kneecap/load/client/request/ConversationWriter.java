package dev.kneecap.load.client.request;

import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.workload.Content;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.load.text.PromptWriter;
import dev.kneecap.load.text.Tokenizer;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;

/** Writes the user's side of one point's conversations, at the lengths that the server will count as asked. */
final class ConversationWriter {
    private static final int MARKERS = 1_000_000_000;

    private final PromptWriter prompts;
    private final LengthCorrection correction;

    ConversationWriter(Tokenizer tokenizer, PointPlan plan, boolean freshPrompts, LengthCorrection correction) {
        // The marker owes nothing to the seed, or a second run would find the first one's prompts in the cache.
        String marker = freshPrompts ? Integer.toString(new SecureRandom().nextInt(MARKERS / 10, MARKERS)) : null;
        prompts = new PromptWriter(tokenizer, plan.seed(), plan.index(), marker);
        this.correction = correction;
    }

    /** The tokens to write for the first turn. */
    int openingTokens(Request first) {
        return isSynthetic(first) ? correction.wholePrompt(first.promptTokens()) : first.promptTokens();
    }

    Conversation write(Request first, int openingTokens) {
        var turns = new ArrayList<Conversation.Turn>();
        turns.add(turn(first, openingTokens));
        Request last = first;
        for (Request.Turn next = first.next(); next != null; next = last.next()) {
            Request request = next.request();
            int added = Math.max(1, request.promptTokens() - last.promptTokens() - last.outputTokens());
            turns.add(turn(request, isSynthetic(request) ? correction.part(added) : added));
            last = request;
        }
        return new Conversation(turns, isSynthetic(first));
    }

    private Conversation.Turn turn(Request request, int tokens) {
        Content content = switch (request.content()) {
            case Content.SharedPrefix(int id, int length) -> new Content.SharedPrefix(id, correction.part(length));
            case Content.HashedBlocks(List<Long> ids, int length) ->
                new Content.HashedBlocks(ids, correction.part(length));
            case null, default -> request.content();
        };
        var scaled = new Request(tokens, request.outputTokens(), 0, content, null);
        return Conversation.Turn.of(prompts.write(scaled, tokens), tokens);
    }

    private static boolean isSynthetic(Request request) {
        return !(request.content() instanceof Content.Text);
    }
}
