package dev.kneecap.sim.catalogue;

/**
 * A decoder.
 *
 * @param feedForwardSize that of the layer which every token passes; 0 in a mixture with no shared expert
 * @param feedForwardMatrices 3 if gated, else 2
 * @param dtype the format that the checkpoint is stored in
 */
public record Model(
        String name,
        int layers,
        int hiddenSize,
        int heads,
        int kvHeads,
        int headSize,
        int feedForwardSize,
        int feedForwardMatrices,
        Experts experts,
        SlidingWindow window,
        int vocabularySize,
        int maxContextTokens,
        boolean tiedEmbeddings,
        Dtype dtype) {

    /** The weights of the attention and feed-forward products, in all layers. */
    public double layerParameters() {
        return layerParameters(experts.count());
    }

    /** The same, with only this many of each layer's experts. */
    public double layerParameters(double expertsUsed) {
        double feedForward = feedForwardMatrices * (feedForwardSize + expertsUsed * experts.size());
        return (double) layers * hiddenSize * (2.0 * (heads + kvHeads) * headSize + feedForward + experts.count());
    }

    /** The weights of the output head; the input embedding has as many. */
    public double headParameters() {
        return (double) vocabularySize * hiddenSize;
    }

    public double embeddingParameters() {
        return headParameters() * (tiedEmbeddings ? 1 : 2);
    }
}
