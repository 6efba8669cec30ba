package dev.kneecap.formats.timings;

import dev.kneecap.analysis.fit.Timed;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.formats.table.Row;
import dev.kneecap.formats.table.Table;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A table with a row for each request: its lengths, its arrival, and when its first and last tokens came. */
public final class TimingLog {
    public static final int MAX_ROWS = 100_000;

    /** Where a log has both, {@code queued_ts} is on the clock of the tokens and {@code arrival_time} is not. */
    private static final List<String> ARRIVAL = List.of("arrival_s", "queued_ts", "arrival_time");

    private static final List<String> PROMPT = List.of("input_tokens", "prompt_tokens", "input_toks", "input_length");
    private static final List<String> OUTPUT = List.of("output_tokens", "output_toks", "output_length");
    private static final List<String> FIRST = List.of("first_token_s", "first_token_ts", "ttft_ms");
    private static final List<String> LAST = List.of("last_token_s", "last_token_ts", "e2e_ms");
    private static final List<List<String>> ROLES = List.of(ARRIVAL, PROMPT, OUTPUT, FIRST, LAST);

    /** No request takes a day, so a longer wait means that the columns are on different clocks. */
    private static final double MAX_WAIT_SECONDS = 86_400;

    /** Past the year 2286, but far short of today in milliseconds. */
    private static final double MAX_UNIX_SECONDS = 1e10;

    private static final Table.Expected EXPECTED = new Table.Expected(
            "a row for each request, with arrival_s, input_tokens, output_tokens, and ttft_ms and e2e_ms or first_token_s and last_token_s",
            header -> !header.has("load")
                    && ARRIVAL.stream().anyMatch(header::has)
                    && Stream.concat(FIRST.stream(), LAST.stream()).anyMatch(header::has),
            key -> ROLES.stream().anyMatch(names -> names.contains(key)));

    private TimingLog() {}

    /** The requests in order of arrival, the first at time 0; or nothing, if the file is not such a table. */
    public static Optional<List<Timed>> read(Path file) {
        // A pipe can be read only once, so it is left to the reader of sweeps.
        if (!Files.isRegularFile(file) || !Table.hasHeader(Table.sample(file), EXPECTED)) {
            return Optional.empty();
        }
        var log = new ArrayList<Timed>();

        try (Table table = Table.open(file, EXPECTED)) {
            for (Row row = table.next(); row != null; row = table.next()) {

                if (log.size() == MAX_ROWS) {
                    throw row.fault("a log may hold at most %,d requests; give its first part".formatted(MAX_ROWS));
                }
                log.add(timed(row));
            }
        }
        log.sort(Comparator.comparingDouble(each -> each.request().arrivalSeconds()));
        return log.isEmpty() ? Optional.empty() : Optional.of(fromZero(log));
    }

    private static List<Timed> fromZero(List<Timed> log) {
        double start = log.getFirst().request().arrivalSeconds();
        return log.stream()
                .map(each -> new Timed(
                        new Request(
                                each.request().promptTokens(),
                                each.request().outputTokens(),
                                each.request().arrivalSeconds() - start,
                                null,
                                null),
                        each.firstTokenSeconds() - start,
                        each.lastTokenSeconds() - start))
                .toList();
    }

    private static Timed timed(Row row) {
        String arrivalKey = key(row, ARRIVAL);
        double arrival = row.required(arrivalKey, row.quantity(arrivalKey));
        if (arrival > MAX_UNIX_SECONDS) {
            throw row.fault(arrivalKey, "is too large to be seconds; convert it");
        }
        double first = moment(row, key(row, FIRST), arrival);
        double last = moment(row, key(row, LAST), arrival);
        if (last < first) {
            throw row.fault(key(row, LAST), "puts the last token before the first");
        }
        return new Timed(
                new Request(tokens(row, key(row, PROMPT)), tokens(row, key(row, OUTPUT)), arrival, null, null),
                first,
                last);
    }

    private static double moment(Row row, String key, double arrival) {
        double value = row.required(key, row.quantity(key));
        double seconds = key.endsWith("_ms") ? arrival + value / 1e3 : value;
        if (seconds <= arrival || seconds > arrival + MAX_WAIT_SECONDS) {
            throw row.fault(key, "is not within a day after the arrival; times must be seconds on one clock");
        }
        return seconds;
    }

    private static int tokens(Row row, String key) {
        int tokens = row.required(key, row.count(key, Request.MAX_TOKENS));
        if (tokens == 0) {
            throw row.fault(key, "cannot be zero; remove the requests that failed");
        }
        return tokens;
    }

    private static String key(Row row, List<String> names) {
        return names.stream()
                .filter(row.header()::has)
                .findFirst()
                .orElseThrow(() -> row.fault("a log of requests needs a column " + String.join(" or ", names)));
    }
}
