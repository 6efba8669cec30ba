package dev.kneecap.load.client.reply;

/** The events of a stream, as a server writes them. */
public final class Events {
    public static final String DONE = event("[DONE]");

    private Events() {}

    public static String event(String data) {
        return "data: " + data + "\n\n";
    }

    public static String delta(String members) {
        return event("{\"choices\":[{\"index\":0,\"delta\":{" + members + "}}]}");
    }

    public static String content(String text) {
        return delta("\"content\":\"" + text + "\"");
    }

    public static String text(String text) {
        return event("{\"choices\":[{\"index\":0,\"text\":\"" + text + "\"}]}");
    }

    public static String usage(int outputTokens) {
        return usage(5, outputTokens);
    }

    public static String usage(int promptTokens, int outputTokens) {
        return event("{\"choices\":[],\"usage\":{\"prompt_tokens\":%d,\"completion_tokens\":%d}}"
                .formatted(promptTokens, outputTokens));
    }
}
