package dev.kneecap.analysis.workload;

import dev.kneecap.analysis.random.Randomness;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import umontreal.ssj.rng.RandomStream;

/**
 * Endless made-up conversations.
 *
 * @param first the lengths of a conversation's first turn
 * @param later the lengths of its other turns
 * @param delaySeconds the user's pause between turns
 * @param prefixes shared prefixes, which are added to the first turn's prompt; may be empty
 */
public record SyntheticWorkload(
        Lengths first, Lengths later, int turns, Spread delaySeconds, List<PrefixBucket> prefixes) implements Workload {

    public record Lengths(Spread promptTokens, Spread outputTokens) {
        double maxTokens() {
            return promptTokens.max() + outputTokens.max();
        }
    }

    /** {@code count} prefixes of one length, picked with the bucket's share of the total weight. */
    public record PrefixBucket(double weight, int count, int tokens) {}

    public SyntheticWorkload {
        prefixes = List.copyOf(prefixes);
    }

    /** Single turns with no shared prefix. */
    public static SyntheticWorkload of(Spread promptTokens, Spread outputTokens) {
        var lengths = new Lengths(promptTokens, outputTokens);
        return new SyntheticWorkload(lengths, lengths, 1, Spread.fixed(0), List.of());
    }

    /** The most tokens that one request can hold, prompt and reply together. */
    public double maxTokensPerRequest() {
        return prefixes.stream().mapToInt(PrefixBucket::tokens).max().orElse(0)
                + first.maxTokens()
                + (turns - 1) * later.maxTokens();
    }

    @Override
    public Iterator<Request> requests(long seed) {
        return new Conversations(seed);
    }

    private final class Conversations implements Iterator<Request> {
        private final RandomStream promptLengths;
        private final RandomStream outputLengths;
        private final RandomStream prefixChoices;
        private final RandomStream pauses;
        private final double totalWeight =
                prefixes.stream().mapToDouble(PrefixBucket::weight).sum();

        Conversations(long seed) {
            promptLengths = Randomness.PROMPT_LENGTHS.stream(seed);
            outputLengths = Randomness.OUTPUT_LENGTHS.stream(seed);
            prefixChoices = Randomness.PREFIXES.stream(seed);
            pauses = Randomness.PAUSES.stream(seed);
        }

        @Override
        public boolean hasNext() {
            return true;
        }

        @Override
        public Request next() {
            Content.SharedPrefix prefix = pickPrefix();
            return turn(0, prefix == null ? 0 : prefix.tokens(), prefix);
        }

        private Request turn(int index, int contextTokens, @Nullable Content content) {
            Lengths lengths = index == 0 ? first : later;
            int prompt = contextTokens + lengths.promptTokens().sampleTokens(promptLengths);
            int output = lengths.outputTokens().sampleTokens(outputLengths);
            Request.Turn next = index + 1 == turns
                    ? null
                    : new Request.Turn(delaySeconds.sample(pauses), turn(index + 1, prompt + output, null));
            return new Request(prompt, output, 0, content, next);
        }

        private Content.@Nullable SharedPrefix pickPrefix() {
            if (prefixes.isEmpty()) {
                return null;
            }
            double pick = prefixChoices.nextDouble() * totalWeight;
            int firstId = 0;
            for (PrefixBucket bucket : prefixes) {
                pick -= bucket.weight();
                if (pick <= 0) {
                    int id = firstId + prefixChoices.nextInt(0, bucket.count() - 1);
                    return bucket.tokens() == 0 ? null : new Content.SharedPrefix(id, bucket.tokens());
                }
                firstId += bucket.count();
            }
            return null;
        }
    }
}
