package dev.kneecap.formats.kernel;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Splits JMH's JSON for two builds that took turns into an ordinary result for each. Other rows go into both. */
public final class JmhPair {
    /** Starts the labels of the other build's facts. */
    public static final String AGAINST = "against:";

    /** One build's time for a call. JMH's own score is for a turn of each. */
    public static final String TURN_TIME = "turn_time";

    private JmhPair() {}

    public static byte[] own(byte[] json) {
        return side(json, false);
    }

    public static byte[] against(byte[] json) {
        return side(json, true);
    }

    private static byte[] side(byte[] json, boolean against) {
        JsonNode results = JsonMapper.shared().readTree(json);
        for (JsonNode row : results) {
            JsonNode both = row.path("secondaryMetrics");
            if (both.has(TURN_TIME)) {
                ObjectNode result = (ObjectNode) row;
                ObjectNode facts = result.putObject("secondaryMetrics");
                both.properties().stream()
                        .filter(fact -> fact.getKey().startsWith(AGAINST) == against)
                        .forEach(fact -> facts.set(fact.getKey().replace(AGAINST, ""), fact.getValue()));
                result.set("primaryMetric", facts.remove(TURN_TIME));
                facts.set(JmhFile.PARTNER_TIME, both.get(against ? TURN_TIME : AGAINST + TURN_TIME));
            }
        }
        return JsonMapper.shared().writerWithDefaultPrettyPrinter().writeValueAsBytes(results);
    }
}
