package dev.kneecap.load.client.reply;

import org.jspecify.annotations.Nullable;

/** The size of an output, and as much of its text as is needed. */
final class Transcript {
    private static final int EVIDENCE_CHARS = 1024;

    private final StringBuilder start = new StringBuilder();
    /** All the content, where a later turn must repeat it. */
    private final @Nullable StringBuilder content;

    private int words;
    private int characters;
    private boolean inWord;

    Transcript(boolean keepContent) {
        content = keepContent ? new StringBuilder() : null;
    }

    void add(Chunk chunk) {
        if (!chunk.reasoning().isEmpty()) {
            add(chunk.reasoning());
        }
        add(chunk.content());
        if (content != null) {
            content.append(chunk.content());
        }
    }

    private void add(String text) {
        for (int index = 0; index < text.length(); index++) {
            char next = text.charAt(index);
            boolean letter = !Character.isWhitespace(next);
            words += letter && !inWord ? 1 : 0;
            inWord = letter;
            characters += Character.isLowSurrogate(next) ? 0 : 1;
        }
        int room = EVIDENCE_CHARS - start.length();
        if (room > 0) {
            start.append(text.length() <= room ? text : text.substring(0, room));
        }
    }

    boolean isTooLong() {
        return content != null && content.length() > EventStream.MAX_BYTES;
    }

    int words() {
        return words;
    }

    int characters() {
        return characters;
    }

    String start() {
        int length = start.length();
        return start.substring(
                0, length > 0 && Character.isHighSurrogate(start.charAt(length - 1)) ? length - 1 : length);
    }

    String content() {
        return content == null ? "" : content.toString();
    }
}
