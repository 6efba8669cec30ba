package dev.kneecap.sim.cost;

/**
 * The work of one forward pass. Where some layers have a sliding window, contexts and pairs are the mean layer's.
 *
 * @param decodes the sequences that compute one new token each
 * @param decodeContextTokens the tokens that those attend to, in all
 * @param prefillTokens the tokens in all the prompt chunks
 * @param prefillPairs the pairs of a chunk's token and a token that it attends to
 * @param prefillsCompleted the chunks that end their prompt, and so yield a token
 */
public record Step(
        int decodes, double decodeContextTokens, int prefillTokens, double prefillPairs, int prefillsCompleted) {
    public static Step decoding(int decodes, double contextTokens) {
        return new Step(decodes, contextTokens, 0, 0, 0);
    }
}
