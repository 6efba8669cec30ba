package dev.kneecap.cli;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.engine.options.OptionText;
import dev.kneecap.formats.out.JsonValues;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Turns separate options into the keys of one, leaving out those that were not given. */
final class Keys {
    private Keys() {}

    /** Takes a key, its option's text, the next key, and so on. */
    static ObjectNode of(@Nullable String... keysAndTexts) {
        ObjectNode node = JsonValues.object();
        for (int i = 0; i < keysAndTexts.length; i += 2) {
            String key = Objects.requireNonNull(keysAndTexts[i]);
            String text = keysAndTexts[i + 1];
            if (text != null) {
                node.set(key, BadInputException.at(key, () -> OptionText.value(text)));
            }
        }
        return node;
    }
}
