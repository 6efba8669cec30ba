package dev.kneecap.formats.sweep;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Latency.Statistic;
import dev.kneecap.formats.table.Header;
import dev.kneecap.formats.table.Row;
import dev.kneecap.formats.table.Table;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Knows which of a file's columns plays which role, and reads a row by them. */
final class SweepColumns {
    private static final String LOAD = "load";
    private static final String THROUGHPUT = "output_tokens_per_s";
    private static final String SERVED = "requests_per_s";
    private static final String OUTPUT_TOKENS = "output_tokens";
    private static final String PREEMPTIONS = "preemptions";
    private static final List<String> NUMBERS = List.of(LOAD, THROUGHPUT, SERVED, OUTPUT_TOKENS, PREEMPTIONS);
    private static final List<String> LABELS = List.of("sweep", "axis", "latency_stat");
    private static final Pattern UNTHROTTLED = Pattern.compile("(?i)\\+?(?:inf|infinity|∞)");

    /** Other names for the axes that rules depend on; any name besides is a server setting. */
    private static final Map<Axis, List<String>> AXIS_NAMES = Map.of(
            Axis.RATE,
                    List.of(
                            "rps",
                            "qps",
                            "request_rate",
                            "arrival_rate",
                            "offered_rate",
                            "offered_rps",
                            "req_per_s",
                            SERVED),
            Axis.CONCURRENCY,
                    List.of(
                            "concurrent",
                            "max_concurrency",
                            "streams",
                            "users",
                            "concurrent_requests",
                            "concurrent_users"));

    /** Names of a rate that may be what was offered or what was served. */
    private static final Set<String> OFFERED_OR_SERVED = Set.of("rps", "qps", "req_per_s");

    private final Map<String, String> keyByRole = new TreeMap<>();

    private final Consumer<String> notes;

    SweepColumns(Map<String, String> headerByRole, Consumer<String> notes) {
        this.notes = notes;
        headerByRole.forEach((name, header) -> {
            String role = Header.key(name);
            String key = Header.key(header);
            BadInputException.require(
                    NUMBERS.contains(role) || LABELS.contains(role) || isLatency(role),
                    "cannot map a header to '" + name + "'; use one of: " + String.join(", ", NUMBERS) + ", "
                            + String.join(", ", LABELS) + ", or a latency with its unit, as in ttft_ms or e2e_p95_s");
            Double fileUnit = LatencyColumn.unitOf(key);
            BadInputException.require(
                    !isLatency(role) || fileUnit == null || fileUnit.equals(LatencyColumn.unitOf(role)),
                    "'" + name + "' and '" + header + "' name different units; map it to a name with its own unit");
            keyByRole.put(role, key);
        });
    }

    Table.Expected expected() {
        String mapped = keyByRole.isEmpty() ? "" : ", with the mapped columns " + String.join(", ", keyByRole.values());
        return new Table.Expected(
                "a known tool's results, or a column 'load' (or one of 'concurrency' and 'request_rate') and any of output_tokens_per_s, ttft_ms, tpot_ms and e2e_ms (or other headers"
                        + " mapped to them, as in --column output_tokens_per_s=Throughput --column e2e_p95_ms=Latency)"
                        + mapped,
                header -> header.has(loadKey(header))
                        && keyByRole.values().stream().allMatch(header::has)
                        && roles(header).anyMatch(role -> role.equals(THROUGHPUT) || LatencyColumn.of(role) != null),
                key -> isKnob(key)
                        || Stream.concat(keyByRole.keySet().stream(), Stream.of(key))
                                .anyMatch(
                                        role -> key(role).equals(key) && (NUMBERS.contains(role) || isLatency(role))));
    }

    SweepRow read(Row row) {
        String axis = row.text(key("axis"));
        return new SweepRow(
                row,
                sweepName(row),
                axis == null ? null : axis(axis),
                load(row),
                row.quantity(key(THROUGHPUT)),
                row.quantity(key(SERVED)),
                positive(row, key(OUTPUT_TOKENS)),
                latencies(row),
                row.quantity(key(PREEMPTIONS)));
    }

    static Axis axis(String name) {
        String key = Header.key(name);
        return AXIS_NAMES.entrySet().stream()
                .filter(names -> names.getValue().contains(key))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(key.isEmpty() ? Axis.UNNAMED : new Axis(key));
    }

    /** The knob that the load's own header names, such as {@code qps}. Any other header could be anything. */
    Axis axisOfLoadHeader(Header header) {
        String key = loadKey(header);
        return isKnob(key) ? axis(key) : Axis.UNNAMED;
    }

    private boolean isKnob(String key) {
        return AXIS_NAMES.containsKey(axis(key)) && !key.equals(key(SERVED));
    }

    /** Of two knobs, either may have been set and the other measured, so only a lone one stands for the load. */
    private String loadKey(Header header) {
        if (keyByRole.containsKey(LOAD) || header.has(LOAD)) {
            return key(LOAD);
        }
        List<String> knobs = header.keys().stream().filter(this::isKnob).toList();
        return knobs.size() == 1 && !OFFERED_OR_SERVED.contains(knobs.getFirst()) ? knobs.getFirst() : LOAD;
    }

    private String key(String role) {
        return keyByRole.getOrDefault(role, role);
    }

    /** Mapped roles first, so that they win. */
    private Stream<String> roles(Header header) {
        return Stream.concat(keyByRole.keySet().stream(), header.keys().stream())
                .distinct();
    }

    private static boolean isLatency(String role) {
        LatencyColumn column = LatencyColumn.of(role);
        return column != null && column.msPerUnit() != null;
    }

    /** Names that look the same are the same, and none holds anything that a terminal would obey. */
    private @Nullable String sweepName(Row row) {
        String name = row.text(key("sweep"));
        return name == null
                ? null
                : Normalizer.normalize(name, Normalizer.Form.NFC)
                        .replaceAll("[\\p{Cc}\\p{Z}]+", " ")
                        .strip();
    }

    private double load(Row row) {
        String key = loadKey(row.header());
        return UNTHROTTLED.matcher(row.required(key, row.text(key))).matches()
                ? Double.POSITIVE_INFINITY
                : row.required(key, row.quantity(key));
    }

    private Map<Latency, Double> latencies(Row row) {
        Map<Latency, Double> latenciesMs = new HashMap<>();
        Set<Latency> mapped = new HashSet<>();
        for (String role : roles(row.header()).toList()) {
            LatencyColumn column = LatencyColumn.of(role);
            if (column == null || mapped.contains(column.latency())) {
                continue;
            }
            if (keyByRole.containsKey(role)) {
                mapped.add(column.latency());
            }
            if (column.msPerUnit() == null) {
                requireUnit(row, role);
                continue;
            }
            Double value = latency(row, key(role));
            if (value != null) {
                double ms = value * column.msPerUnit();
                Latency latency = column.latency().statistic() == Statistic.TYPICAL
                        ? new Latency(column.latency().metric(), statistic(row))
                        : column.latency();
                Double earlier = latenciesMs.putIfAbsent(latency, ms);
                if (earlier != null && Math.abs(ms - earlier) > 0.01 * earlier) {
                    throw row.fault(key(role), "disagrees with another column for " + latency.key() + "; remove one");
                }
            }
        }
        return latenciesMs;
    }

    private void requireUnit(Row row, String key) {
        if (!keyByRole.containsValue(key) && row.text(key) != null) {
            throw row.fault(key, "could be seconds or milliseconds; name the column " + key + "_ms or " + key + "_s");
        }
    }

    private Statistic statistic(Row row) {
        String key = key("latency_stat");
        String text = row.text(key);
        if (text == null || text.equalsIgnoreCase("unstated")) {
            return Statistic.TYPICAL;
        }
        try {
            return Statistic.parse(text.replace(".", ""));
        } catch (BadInputException e) {
            throw row.fault(key, "is not a known statistic; use mean, median, p75, p90, p95, p99, p999 or unstated");
        }
    }

    /** Tools write 0 or -1 for what they could not measure; as a latency it would be the best point of all. */
    private @Nullable Double latency(Row row, String key) {
        BigDecimal value = row.decimal(key);
        if (value != null && value.signum() <= 0) {
            notes.accept("left out as impossible on line " + row.line() + ": "
                    + Row.quote(row.header().name(key)) + " is " + value);
            return null;
        }
        return value == null ? null : value.doubleValue();
    }

    private static @Nullable Double positive(Row row, String key) {
        Double value = row.quantity(key);
        if (value != null && value == 0) {
            throw row.fault(key, "cannot be zero; leave it blank if it was not measured");
        }
        return value;
    }
}
