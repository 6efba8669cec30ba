package dev.kneecap.load.text;

import com.knuddels.jtokkit.Encodings;
import com.knuddels.jtokkit.api.Encoding;
import com.knuddels.jtokkit.api.EncodingType;

/** The vocabulary is read once, when this class is first used. */
final class BundledTokenizer implements Tokenizer {
    static final Tokenizer INSTANCE = new BundledTokenizer();

    private final Encoding encoding = Encodings.newLazyEncodingRegistry().getEncoding(EncodingType.CL100K_BASE);

    private BundledTokenizer() {}

    @Override
    public int count(String text) {
        return encoding.countTokensOrdinary(text);
    }
}
