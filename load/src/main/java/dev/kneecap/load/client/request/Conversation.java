package dev.kneecap.load.client.request;

import dev.kneecap.analysis.Keyed;
import dev.kneecap.load.text.Prompt;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import tools.jackson.core.io.JsonStringEncoder;

/**
 * A conversation on its way: the messages so far, and the user's later ones. Their text is already escaped for JSON, so
 * that a request's body is only copied together when it is due. It is written on one thread and then used on another.
 */
public final class Conversation {
    enum Role implements Keyed {
        SYSTEM,
        USER,
        ASSISTANT
    }

    @SuppressWarnings("ArrayRecordComponent")
    record Message(Role role, byte[] escapedText) {
        static Message of(Role role, String text) {
            var escaped = new StringBuilder(text.length() + 16);
            JsonStringEncoder.getInstance().quoteAsString(text, escaped);
            return new Message(role, escaped.toString().getBytes(StandardCharsets.UTF_8));
        }
    }

    /** What the user adds in one turn. */
    record Turn(List<Message> messages, int ownTokens) {
        static Turn of(Prompt prompt, int ownTokens) {
            Message user = Message.of(Role.USER, prompt.user());
            return new Turn(
                    prompt.system() == null ? List.of(user) : List.of(Message.of(Role.SYSTEM, prompt.system()), user),
                    ownTokens);
        }
    }

    private final Deque<Turn> turns;
    private final List<Message> messages = new ArrayList<>(2);
    private final int openingTokens;
    private final long bytes;
    private boolean teachesLengths;
    private int ownTokens;

    Conversation(List<Turn> turns, boolean synthetic) {
        this.turns = new ArrayDeque<>(turns);
        teachesLengths = synthetic;
        openingTokens = turns.getFirst().ownTokens();
        bytes = turns.stream()
                .flatMap(turn -> turn.messages().stream())
                .mapToLong(message -> message.escapedText().length)
                .sum();
    }

    /** Adds the user's next turn, and returns all that is to be sent. */
    List<Message> speak() {
        Turn turn = turns.remove();
        messages.addAll(turn.messages());
        ownTokens += turn.ownTokens();
        return messages;
    }

    /** Adds the server's reply, for the turn that follows. */
    void hear(String reply, int tokens) {
        messages.add(Message.of(Role.ASSISTANT, reply));
        ownTokens += tokens;
        teachesLengths = false;
    }

    /** The latest prompt's length by our count. */
    int ownTokens() {
        return ownTokens;
    }

    /** Whether the latest prompt is nothing but made-up text, like those that are to be corrected. */
    boolean teachesLengths() {
        return teachesLengths;
    }

    int openingTokens() {
        return openingTokens;
    }

    long bytes() {
        return bytes;
    }
}
