package dev.kneecap.load.text;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.stream.IntStream;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Small files in the layouts of real models' tokenizers. */
final class TokenizerFiles {
    private static final String MARK = "▁";

    private TokenizerFiles() {}

    /** One token a byte, as GPT-2's pre-tokenizer spells them. It also asks for truncation and padding. */
    static String bytes() {
        var vocabulary = new ArrayList<String>();
        int unprintable = 0;
        for (int value = 0; value < 256; value++) {
            boolean printable = (value > 32 && value < 127) || (value > 160 && value != 173);
            vocabulary.add(Character.toString(printable ? value : 256 + unprintable++));
        }
        return """
                {"version": "1.0",
                 "truncation": {"max_length": 512, "strategy": "LongestFirst", "stride": 0},
                 "padding": {"strategy": {"Fixed": 64}, "direction": "Right", "pad_id": 0, "pad_type_id": 0, "pad_token": "!"},
                 "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true},
                 "post_processor": {"type": "BertProcessing", "sep": ["!", 33], "cls": ["!", 33]},
                 "model": {"type": "BPE", "vocab": %s, "merges": []}}""".formatted(numbered(vocabulary));
    }

    /** SentencePiece as Llama 2 has it: spaces become marks, and what the words do not cover falls back to bytes. */
    static String sentencePiece(List<String> words) {
        var vocabulary = new LinkedHashSet<String>();
        IntStream.range(0, 256).forEach(value -> vocabulary.add("<0x%02X>".formatted(value)));
        var merges = new LinkedHashSet<String>();
        for (String word : words) {
            String piece = MARK;
            vocabulary.add(piece);
            for (String letter : word.chars().mapToObj(Character::toString).toList()) {
                merges.add(piece + " " + letter);
                piece += letter;
                vocabulary.addAll(List.of(letter, piece));
            }
        }
        return """
                {"version": "1.0",
                 "normalizer": {"type": "Sequence", "normalizers": [
                   {"type": "Prepend", "prepend": "▁"},
                   {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}]},
                 "model": {"type": "BPE", "byte_fallback": true, "vocab": %s, "merges": %s}}""".formatted(numbered(vocabulary), JsonMapper.shared().writeValueAsString(merges));
    }

    private static String numbered(Collection<String> tokens) {
        ObjectNode ids = JsonMapper.shared().createObjectNode();
        tokens.forEach(token -> ids.put(token, ids.size()));
        return ids.toString();
    }
}
