package dev.kneecap.formats.table;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.formats.out.JsonValues;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;

/** The objects of a JSON array or of JSON Lines, one in memory at a time. */
final class JsonTable extends Table {
    /** NaN and Infinity are let through so that a refusal can name the column. */
    private static final ObjectReader JSON =
            JsonValues.LENIENT.readerFor(JsonNode.class).with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private final JsonParser parser;
    private final Expected expected;
    private final NumberStyle numbers = new NumberStyle(true);
    private @Nullable Header header;

    JsonTable(TextFile file, Expected expected) {
        super(file);
        this.expected = expected;
        parser = JSON.createParser(file);
    }

    /** The names in the first object, as far as the sample goes. */
    static Header firstHeader(String sample) {
        List<String> names = new ArrayList<>();
        try (JsonParser start = JSON.createParser(sample)) {
            if (start.nextToken() == JsonToken.START_ARRAY) {
                start.nextToken();
            }
            for (String name = start.nextName(); name != null; name = start.nextName()) {
                names.add(name);
                start.nextToken();
                start.skipChildren();
            }
        } catch (JacksonException _) {
            // The names so far decide. A real fault is reported when its row is read.
        }
        return new Header(names);
    }

    @Override
    public @Nullable Row next() {
        try {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                long line = parser.currentTokenLocation().getLineNr();
                if (token == JsonToken.START_OBJECT) {
                    return row(line);
                }
                boolean outerBracket = token == JsonToken.END_ARRAY
                        || (token == JsonToken.START_ARRAY
                                && parser.streamReadContext().getNestingDepth() == 1);
                BadInputException.require(
                        outerBracket, file.place(line) + ": each row must be a JSON object, as in {\"name\": value}");
            }
            return null;
        } catch (JacksonException e) {
            String why = e.getOriginalMessage().split("[(:]", 2)[0].strip();
            throw new BadInputException(
                    file.place(parser.currentLocation().getLineNr()) + ": not valid JSON (" + Row.quote(why)
                            + "); correct or remove the row",
                    e);
        }
    }

    private Row row(long line) {
        file.startRow(line);
        List<String> names = new ArrayList<>();
        List<JsonNode> cells = new ArrayList<>();
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
            parser.nextToken();
            names.add(name);
            cells.add(JSON.readTree(parser));
        }
        if (header == null || !header.names().equals(names)) {
            Header columns = new Header(names);
            if (header == null && !expected.isHeader().test(columns)) {
                throw expected.notIn(file.path(), columns);
            }
            header = columns;
        }
        return new Row(file, line, header, cells, numbers);
    }
}
