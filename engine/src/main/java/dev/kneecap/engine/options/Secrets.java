package dev.kneecap.engine.options;

import dev.kneecap.analysis.BadInputException;
import java.util.List;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Keeps secrets out of the configuration that is saved with a report. */
public final class Secrets {
    private static final String HIDDEN = "<redacted>";
    private static final Pattern SECRET_NAME =
            Pattern.compile("(?i).*(key|secret|password|credential|signature|authorization|cookie|(^|[_-])token)$");

    private Secrets() {}

    /** A copy without the API key, any header or query value, or any other value whose name suggests a secret. */
    public static ObjectNode hidden(ObjectNode config) {
        ObjectNode copy = config.deepCopy();
        if (copy.at("/spec/backend") instanceof ObjectNode backend) {
            backend.remove("api_key");
        }
        hide(copy.path("spec"), false);
        return copy;
    }

    private static void hide(JsonNode node, boolean all) {
        if (node instanceof ObjectNode object) {
            for (String name : List.copyOf(object.propertyNames())) {
                if (!object.get(name).isNull()
                        && (all || SECRET_NAME.matcher(name).matches())) {
                    object.put(name, HIDDEN);
                } else {
                    hide(object.get(name), name.equals("headers") || name.equals("params"));
                }
            }
        } else {
            node.forEach(item -> hide(item, all));
        }
    }

    /** Refuses to send a placeholder where a saved report left a secret out. */
    public static void requireNoneHidden(JsonNode node, String path) {
        BadInputException.require(
                !(node.isString() && node.asString().equals(HIDDEN)),
                path + " was left out of the saved report, as it may be secret; give it again");
        node.properties().forEach(entry -> requireNoneHidden(entry.getValue(), path + "." + entry.getKey()));
    }
}
