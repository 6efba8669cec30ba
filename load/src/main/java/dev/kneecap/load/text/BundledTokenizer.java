package dev.kneecap.load.text;

import com.knuddels.jtokkit.Encodings;
import com.knuddels.jtokkit.api.Encoding;
import com.knuddels.jtokkit.api.EncodingType;

/** The vocabulary is read once, when this class is first used. */
final class BundledTokenizer implements Tokenizer {
    static final Tokenizer INSTANCE = new BundledTokenizer();

    /** Merging takes many times a word's size in memory, so one endless word must not be taken whole. */
    private static final int SLICE_CHARS = 1 << 16;

    private final Encoding encoding = Encodings.newLazyEncodingRegistry().getEncoding(EncodingType.CL100K_BASE);

    private BundledTokenizer() {}

    @Override
    public int count(String text) {
        int tokens = 0;
        int start = 0;
        while (start < text.length()) {
            int end = sliceEnd(text, start);
            tokens += encoding.countTokensOrdinary(text.substring(start, end));
            start = end;
        }
        return tokens;
    }

    /** No token spans the end of a word and the space after it, so a cut there leaves the count exact. */
    private static int sliceEnd(String text, int start) {
        if (text.length() - start <= SLICE_CHARS) {
            return text.length();
        }
        for (int end = start + SLICE_CHARS; end > start; end--) {
            if (text.charAt(end) == ' ' && Character.isLetterOrDigit(text.charAt(end - 1))) {
                return end;
            }
        }
        return start + SLICE_CHARS;
    }
}
