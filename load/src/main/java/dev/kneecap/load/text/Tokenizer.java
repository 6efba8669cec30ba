package dev.kneecap.load.text;

/** Counts tokens. Any thread may use it. */
public interface Tokenizer extends AutoCloseable {
    /** The tokens of the text alone: no special token is added, and nothing is cut off. */
    int count(String text);

    @Override
    default void close() {}

    /** OpenAI's cl100k vocabulary, which needs no file and no network. */
    static Tokenizer bundled() {
        return BundledTokenizer.INSTANCE;
    }

    /**
     * A {@code tokenizer.json}, a model folder that holds one, or a model's name on Hugging Face. A name is looked up in
     * the Hugging Face cache, and downloaded into it if it is not there.
     */
    static Tokenizer load(String nameOrPath) {
        return new TokenizerFinder(System.getenv()).load(nameOrPath);
    }
}
