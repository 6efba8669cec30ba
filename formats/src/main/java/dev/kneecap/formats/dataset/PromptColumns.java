package dev.kneecap.formats.dataset;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.Keyed;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.formats.table.Header;
import dev.kneecap.formats.table.Row;
import dev.kneecap.formats.table.Table;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Matches a file's columns to roles as GuideLLM does, and reads a row by them. */
final class PromptColumns {
    private final Map<ColumnRole, Pattern> patterns = new EnumMap<>(ColumnRole.class);
    private final Map<ColumnRole, List<String>> mapped = new EnumMap<>(ColumnRole.class);

    /** The name that first matched each role. It is kept, since the order of keys may change between JSON rows. */
    private final Map<ColumnRole, String> chosen = new EnumMap<>(ColumnRole.class);

    private final Map<ColumnRole, NavigableMap<Integer, String>> keysByTurn = new EnumMap<>(ColumnRole.class);
    private @Nullable Header matched;

    /** Any mapping replaces all the usual names. */
    PromptColumns(Map<String, List<String>> columnMappings) {
        columnMappings.forEach((name, headers) -> {
            ColumnRole role = Keyed.parse(ColumnRole.class, name, "role in column_mappings");
            BadInputException.require(
                    role.isSupported(), "column_mappings: " + role.key() + " is not supported; only text is sent");
            mapped.put(role, headers.stream().map(Header::key).toList());
        });
        BadInputException.require(
                mapped.isEmpty() || mapped.containsKey(ColumnRole.TEXT_COLUMN),
                "column_mappings replaces all the usual column names, so it must give text_column too");
        for (ColumnRole role : mapped.isEmpty() ? EnumSet.allOf(ColumnRole.class) : mapped.keySet()) {
            // Keys hold only letters, digits and underscores, so they need no escaping.
            String names = String.join("|", mapped.getOrDefault(role, role.usualNames()));
            patterns.put(role, Pattern.compile("(?<name>(?:" + names + ")(?:e?s)?)(?:_(?<turn>\\d{1,6}))?"));
        }
    }

    Table.Expected expected() {
        Set<ColumnRole> needed = mapped.isEmpty() ? Set.of(ColumnRole.TEXT_COLUMN) : mapped.keySet();
        String columns = needed.stream()
                .map(role -> "a " + role.key() + " named "
                        + String.join(" or ", mapped.getOrDefault(role, role.usualNames())))
                .collect(Collectors.joining(" and "));
        return new Table.Expected(
                columns + " (column_mappings names others)",
                header ->
                        needed.stream().allMatch(role -> header.keys().stream().anyMatch(key -> plays(key, role))),
                key -> patterns.keySet().stream().anyMatch(role -> role.isCount() && plays(key, role)));
    }

    boolean readsTextFrom(String key, Row row) {
        return row.header().has(key) && plays(key, ColumnRole.TEXT_COLUMN);
    }

    /** Leaving out an image or a tool would measure a lighter workload than the file describes. */
    void refuseUnsupported(Row row) {
        match(row.header());
        keysByTurn.forEach((role, keys) -> {
            if (!role.isSupported()) {
                throw row.fault("column "
                        + Row.quote(row.header().name(keys.firstEntry().getValue())) + " (" + role.key()
                        + ") is not supported; remove it, or name the columns to use in column_mappings");
            }
        });
    }

    Prompt read(Row row) {
        match(row.header());
        List<Prompt.Turn> turns = new ArrayList<>();
        keys(ColumnRole.TEXT_COLUMN).forEach((turn, key) -> {
            String text = text(row, key);
            if (text != null) {
                turns.add(new Prompt.Turn(
                        text,
                        count(row, ColumnRole.OUTPUT_TOKENS_COUNT_COLUMN, turn),
                        count(row, ColumnRole.PROMPT_TOKENS_COUNT_COLUMN, turn),
                        null));
            }
        });
        if (turns.isEmpty()) {
            throw row.fault("the row has no prompt in " + Row.quote(chosen.getOrDefault(ColumnRole.TEXT_COLUMN, ""))
                    + "; fill it in, remove the row, or name another text_column in column_mappings");
        }
        String system = null;
        for (String key : keys(ColumnRole.PREFIX_COLUMN).values()) {
            String text = text(row, key);
            if (system != null && text != null && !text.equals(system)) {
                throw row.fault(key, "is a second system prompt; a conversation has one");
            }
            system = system == null ? text : system;
        }
        return new Prompt(system, turns);
    }

    private boolean plays(String key, ColumnRole role) {
        Pattern pattern = patterns.get(role);
        return pattern != null && pattern.matcher(key).matches();
    }

    private void match(Header header) {
        if (header.equals(matched)) {
            return;
        }
        matched = header;
        keysByTurn.clear();
        patterns.forEach((role, pattern) -> {
            for (String key : header.keys()) {
                Matcher column = pattern.matcher(key);
                if (column.matches()
                        && chosen.computeIfAbsent(role, _ -> column.group("name"))
                                .equals(column.group("name"))) {
                    String turn = column.group("turn");
                    keysByTurn
                            .computeIfAbsent(role, _ -> new TreeMap<>())
                            .put(turn == null ? -1 : Integer.parseInt(turn), key);
                }
            }
        });
    }

    /** By turn; a column without a number is under -1. */
    private NavigableMap<Integer, String> keys(ColumnRole role) {
        return keysByTurn.getOrDefault(role, Collections.emptyNavigableMap());
    }

    /** With its own spacing, which counts as tokens. */
    private static @Nullable String text(Row row, String key) {
        return row.text(key) == null ? null : row.json(key).asString();
    }

    /** A count without a turn's number holds for every turn that has none of its own. */
    private @Nullable Integer count(Row row, ColumnRole role, int turn) {
        NavigableMap<Integer, String> keys = keys(role);
        String key = keys.containsKey(turn) ? keys.get(turn) : keys.get(turn < 0 ? 0 : -1);
        Integer count = key == null ? null : row.count(key, Request.MAX_TOKENS);
        // To a request, zero would mean no limit at all.
        return count == null ? null : Math.max(count, 1);
    }
}
