package dev.kneecap.formats.trace;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.Keyed;
import dev.kneecap.analysis.workload.Content;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.analysis.workload.Trace;
import dev.kneecap.formats.table.Header;
import dev.kneecap.formats.table.Row;
import dev.kneecap.formats.table.Table;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads an Azure, Mooncake or GuideLLM trace, from CSV or JSON. */
public final class TraceFile {
    /** A week of a large public service. Every request is held in memory. */
    public static final int MAX_REQUESTS = 30_000_000;

    /**
     * How to read a trace.
     *
     * @param columns the file's own headers for {@code timestamp_column}, {@code prompt_tokens_column},
     *     {@code output_tokens_column} and {@code hash_ids_column}
     * @param hashBlockTokens the tokens that one id in {@code hash_ids} stands for
     * @param timeUnit the unit of numeric timestamps; null to take it from the file
     */
    public record Options(
            TraceLayout layout,
            Map<String, String> columns,
            int hashBlockTokens,
            @Nullable StampUnit timeUnit) {
        public static final Options DEFAULTS = new Options(TraceLayout.AUTO, Map.of(), 512, null);

        public Options {
            BadInputException.require(hashBlockTokens > 0, "hash_id_block_size must be above zero");
            columns = Map.copyOf(columns);
        }
    }

    private final Options options;
    private final Map<TraceColumn, List<String>> candidates = new EnumMap<>(TraceColumn.class);
    private final Set<TraceColumn> needed = EnumSet.complementOf(EnumSet.of(TraceColumn.HASH_IDS_COLUMN));

    private TraceFile(Options options) {
        this.options = options;
        for (TraceColumn column : TraceColumn.values()) {
            candidates.put(column, column.usualKeys());
        }
        options.columns().forEach((role, header) -> {
            TraceColumn column = Keyed.parse(TraceColumn.class, role, "trace column");
            candidates.put(column, List.of(Header.key(header)));
            needed.add(column);
        });
    }

    /** The requests in order of arrival, the first at time 0. Requests with equal times keep the file's order. */
    public static Trace read(Path file, Options options) {
        return new TraceFile(options).read(file);
    }

    private Trace read(Path file) {
        try (Table table = Table.open(file, expected())) {
            Row first = table.next();
            if (first == null) {
                throw new BadInputException(file + ": the trace has no requests");
            }
            String time = key(TraceColumn.TIMESTAMP_COLUMN, first.header());
            String prompt = key(TraceColumn.PROMPT_TOKENS_COLUMN, first.header());
            String output = key(TraceColumn.OUTPUT_TOKENS_COLUMN, first.header());
            String ids = key(TraceColumn.HASH_IDS_COLUMN, first.header());
            Clock clock = clock(first, time, first.header().has(ids));
            List<Request> requests = new ArrayList<>();
            for (Row row = first; row != null; row = table.next()) {
                if (requests.size() == MAX_REQUESTS) {
                    throw row.fault("a trace holds at most " + MAX_REQUESTS + " requests; use a part of it");
                }
                clock.add(row, time);
                int promptTokens = tokens(row, prompt);
                requests.add(new Request(promptTokens, tokens(row, output), 0, blocks(row, ids, promptTokens), null));
            }
            return inOrder(requests, clock.seconds());
        }
    }

    private Table.Expected expected() {
        String names =
                needed.stream().map(column -> candidates(column).getFirst()).collect(Collectors.joining(", "));
        return new Table.Expected(
                "a trace with the columns " + names + " (or Azure's TIMESTAMP, ContextTokens, GeneratedTokens; name"
                        + " others with timestamp_column, prompt_tokens_column and output_tokens_column)",
                header -> needed.stream().allMatch(column -> header.has(key(column, header))),
                key -> needed.stream()
                        .anyMatch(column -> column != TraceColumn.HASH_IDS_COLUMN
                                && candidates(column).contains(key)));
    }

    private List<String> candidates(TraceColumn column) {
        return Objects.requireNonNull(candidates.get(column));
    }

    private String key(TraceColumn column, Header header) {
        return candidates(column).stream()
                .filter(header::has)
                .findFirst()
                .orElse(candidates(column).getFirst());
    }

    private Clock clock(Row first, String column, boolean hasBlockIds) {
        if (options.layout() == TraceLayout.AZURE || DateClock.suits(first.required(column, first.text(column)))) {
            return new DateClock();
        }
        StampUnit inHeader = Arrays.stream(StampUnit.values())
                .filter(unit -> column.endsWith("_" + unit.key()))
                .findFirst()
                .orElse(null);
        return new NumberClock(
                options.layout(), options.timeUnit() != null ? options.timeUnit() : inHeader, hasBlockIds);
    }

    /** A request logged with no tokens still arrived; one token is the least that a server can be asked for. */
    private static int tokens(Row row, String column) {
        return Math.max(1, row.required(column, row.count(column, Request.MAX_TOKENS)));
    }

    private @Nullable Content blocks(Row row, String column, int promptTokens) {
        List<Long> ids = options.layout() == TraceLayout.TRACE_SYNTHETIC ? List.of() : row.ids(column);
        if (ids.isEmpty()) {
            return null;
        }
        int blocks = Math.ceilDiv(promptTokens, options.hashBlockTokens());
        if (ids.size() != blocks) {
            throw row.fault(
                    column,
                    "has " + ids.size() + " ids, but " + promptTokens + " tokens make " + blocks + " blocks of "
                            + options.hashBlockTokens() + "; give the trace's own hash_id_block_size");
        }
        return new Content.HashedBlocks(ids, options.hashBlockTokens());
    }

    private static Trace inOrder(List<Request> requests, double[] seconds) {
        double start = Arrays.stream(seconds).min().orElseThrow();
        for (int i = 0; i < seconds.length; i++) {
            Request request = requests.get(i);
            requests.set(
                    i,
                    new Request(
                            request.promptTokens(),
                            request.outputTokens(),
                            seconds[i] - start,
                            request.content(),
                            null));
        }
        requests.sort(Comparator.comparingDouble(Request::arrivalSeconds));
        return new Trace(requests);
    }
}
