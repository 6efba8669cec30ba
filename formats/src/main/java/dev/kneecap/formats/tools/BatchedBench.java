package dev.kneecap.formats.tools;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Latency.Metric;
import dev.kneecap.analysis.result.Setup;
import dev.kneecap.formats.out.JsonValues;
import dev.kneecap.formats.table.TextFile;
import java.io.BufferedReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The output of llama.cpp's {@code llama-batched-bench}: its table, with any log around it, or its JSON Lines. */
public final class BatchedBench {
    private static final Pattern HEADER =
            Pattern.compile("\\|\\s*PP\\s*\\|\\s*TG\\s*\\|\\s*B\\s*\\|\\s*N_KV\\s*\\|\\s*T_PP s");
    private static final Pattern ROW = Pattern.compile("\\|((?:\\s*[\\w.+-]+\\s*\\|){10})\\s*$");
    private static final Pattern SETTING = Pattern.compile("\\b(\\w++) = (-?\\d+)");
    private static final List<String> COLUMNS =
            List.of("pp", "tg", "pl", "n_kv", "t_pp", "speed_pp", "t_tg", "speed_tg", "t", "speed");
    private static final List<String> SETTINGS =
            List.of("n_batch", "n_ubatch", "flash_attn", "n_gpu_layers", "n_threads", "is_tg_separate");
    private static final String JSON_ROW = "{\"n_kv_max\":";

    private BatchedBench() {}

    public static boolean recognises(String sample) {
        return HEADER.matcher(sample).find() || (sample.contains(JSON_ROW) && sample.contains("\"speed_tg\""));
    }

    public static List<ToolRun> read(Path file, Consumer<String> notes) {
        List<ToolRun> runs = new ArrayList<>();
        ObjectNode settings = JsonValues.object();
        boolean inTable = false;
        // The limit on a row's length is never started again, so it bounds the whole file.
        List<String> lines;
        try (TextFile text = TextFile.open(file)) {
            lines = new BufferedReader(text).lines().toList();
        }
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i);
            String place = file + ", line " + (i + 1);
            if (line.contains(JSON_ROW)) {
                runs.add(BadInputException.at(place, () -> run(json(line), notes)));
            } else if (line.contains("n_kv_max = ")) {
                SETTING.matcher(line).results().forEach(each -> settings.put(each.group(1), each.group(2)));
            } else if (HEADER.matcher(line).find()) {
                inTable = true;
            } else if (inTable && line.stripLeading().startsWith("|") && !line.contains("---")) {
                runs.add(BadInputException.at(place, () -> run(cells(line, settings), notes)));
            }
        }
        return runs;
    }

    private static JsonNode json(String line) {
        try {
            return JsonValues.LENIENT.readTree(line.substring(line.indexOf(JSON_ROW)));
        } catch (JacksonException e) {
            throw new BadInputException("not valid JSON; correct or remove the line", e);
        }
    }

    private static JsonNode cells(String line, ObjectNode settings) {
        Matcher row = ROW.matcher(line);
        BadInputException.require(row.find(), "a row of the table must have ten numbers");
        String[] cells = row.group(1).split("\\|", -1);
        ObjectNode figures = settings.deepCopy();
        IntStream.range(0, COLUMNS.size()).forEach(i -> figures.put(COLUMNS.get(i), cells[i]));
        return figures;
    }

    /** A batch is a burst: every prompt is computed, and then every reply in step. */
    private static ToolRun run(JsonNode row, Consumer<String> notes) {
        var run = new RunBuilder("llama.cpp", notes);
        double batch = Values.required(row, "pl");
        double prompt = Values.required(row, "pp");
        double reply = Values.required(row, "tg");
        double prefillSeconds = Values.required(row, "t_pp");
        double seconds = Values.required(row, "t");
        SETTINGS.forEach(key -> run.server(key, Values.text(row.path(key))));
        run.workload(Setup.DATA, "output_tokens=" + Math.round(reply) + ",prompt_tokens=" + Math.round(prompt));
        run.workload("shared_prompt", Values.orZero(row, "is_pp_shared") == 1 ? "true" : "");
        run.load(Axis.BURST, batch);
        run.requests(batch, 0.0);
        run.lengths(prompt, reply);
        run.throughput(batch * reply / seconds, batch / seconds);
        run.latency(Metric.TTFT, Latency.Statistic.MEAN, prefillSeconds, 1000);
        run.latency(Metric.TPOT, Latency.Statistic.MEAN, batch / Values.required(row, "speed_tg"), 1000);
        run.latency(Metric.E2E, Latency.Statistic.MEAN, seconds, 1000);
        return run.build();
    }
}
