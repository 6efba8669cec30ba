package dev.kneecap.formats.findings;

import dev.kneecap.analysis.validation.Score;
import dev.kneecap.formats.out.CsvText;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The scores of finders and searches, one to a row, under the keys of {@link ScoreJson}. */
public final class ScoreCsv {
    private ScoreCsv() {}

    public static void write(List<Score> scores, OutputStream out) {
        List<ObjectNode> objects = scores.stream().map(ScoreJson::of).toList();
        var rows = new ArrayList<List<? extends @Nullable Object>>();
        rows.add(List.copyOf(objects.getFirst().propertyNames()));
        objects.forEach(
                object -> rows.add(object.valueStream().map(ScoreCsv::cell).toList()));
        CsvText.write(rows, out);
    }

    private static Object cell(JsonNode value) {
        return value.isNumber() ? value.numberValue() : value.asString("");
    }
}
