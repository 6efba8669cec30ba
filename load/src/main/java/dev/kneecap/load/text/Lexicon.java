package dev.kneecap.load.text;

import dev.kneecap.analysis.BadInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Pieces of text that are one token each under a tokenizer, whichever piece comes before or after. Text of any length
 * can then be put together without tokenising it.
 *
 * @param openingTokens what the tokenizer adds at the start of a text, such as a word mark that takes several bytes
 */
record Lexicon(List<String> pieces, int openingTokens) {
    /** With fewer, short prompts would often be equal by chance. */
    private static final int MIN_PIECES = 8;

    /** Short and common, so that nearly every vocabulary has them whole and a length holds under other tokenizers. */
    private static final String WORDS = """
            time year people way day man thing life child world school state family student group country problem hand
            part place case week company system program question work number night point home water room mother area
            money story fact month lot right study book eye job word business issue side kind head house service friend
            father power hour game line end member law car city name team minute idea body back parent face level office
            door health person art war history party result change reason research girl air teacher force foot boy age
            policy process music market sense plan interest death effect class control care field role rate heart show
            leader light voice wife mind price report son view town road arm value building action model season tax
            position player record paper space ground form event matter center site project activity star table need
            court oil cost figure street image phone data picture practice piece land product wall worker news test
            movie north love support step computer type film tree source hair window good new first last long great
            little own other old big high small large next early young important few public bad same able free real
            best better sure low open short simple clear black white red blue green hard strong full easy close common
            make know take see come think look want give use find tell ask seem feel try leave call keep let begin help
            talk turn start hear play run move like live bring write sit stand lose pay meet learn lead watch follow
            stop create read allow add grow walk win offer wait send build stay fall cut reach pass sell the and with
            from about into over after under between through before also very often never always here there when where
            """;

    /** Words if the vocabulary has them, and otherwise letters, as in a vocabulary of single bytes. */
    static Lexicon of(Tokenizer tokenizer) {
        Stream<String> words = Pattern.compile("\\s+").splitAsStream(WORDS).map(word -> " " + word);
        Lexicon lexicon = select(tokenizer, words.toList(), 0);
        if (lexicon.pieces.size() < MIN_PIECES) {
            List<String> letters = IntStream.rangeClosed('a', 'z')
                    .mapToObj(Character::toString)
                    .toList();
            lexicon = select(tokenizer, letters, tokenizer.count("z") - 1);
        }
        BadInputException.require(
                lexicon.pieces.size() >= MIN_PIECES,
                "the tokenizer has too few English words or letters as single tokens to write prompts of exact length");
        return lexicon;
    }

    /** Tries each candidate at the start of a text, and on both sides of itself and of every piece kept so far. */
    private static Lexicon select(Tokenizer tokenizer, List<String> candidates, int openingTokens) {
        var kept = new ArrayList<String>();
        for (String candidate : candidates) {
            String opening = candidate.stripLeading();
            if (tokenizer.count(opening) != openingTokens + 1) {
                continue;
            }
            var trial = new StringBuilder(opening).append(candidate);
            kept.forEach(piece -> trial.append(piece).append(candidate));
            if (tokenizer.count(trial.toString()) == openingTokens + 2 + 2 * kept.size()) {
                kept.add(candidate);
            }
        }
        return new Lexicon(List.copyOf(kept), openingTokens);
    }

    /** Adds that many pieces, picked at random. */
    void append(StringBuilder text, int count, RandomGenerator random) {
        for (int i = 0; i < count; i++) {
            String piece = pieces.get(random.nextInt(pieces.size()));
            text.append(text.isEmpty() ? piece.stripLeading() : piece);
        }
    }
}
