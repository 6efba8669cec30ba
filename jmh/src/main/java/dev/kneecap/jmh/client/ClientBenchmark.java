package dev.kneecap.jmh.client;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import tools.jackson.databind.json.JsonMapper;

/** Runs the live client, and wrk, against a {@link PacedServer}. It needs Linux, bash and wrk. */
public final class ClientBenchmark {
    private static final int GAP_MILLIS = 20;
    /** Ten thousand streams at the usual pace would be more than the server's one thread can write. */
    private static final int CROWD_GAP_MILLIS = 500;

    private static final Pattern SHELL_TIME = Pattern.compile("(\\d+)m([\\d.]+)s");

    private ClientBenchmark() {}

    /** Takes the seconds for each trial, and the trials to run: any of wrk, 64, 512 and 10000. */
    public static void main(String[] args) throws IOException, InterruptedException {
        String seconds = args.length > 0 ? args[0] : "45";
        List<String> trials =
                args.length > 1 ? List.of(args).subList(1, args.length) : List.of("wrk", "512", "64", "10000");
        System.out.println(
                "client   streams  tokens/s  tokens/CPU-s  TTFT ms  server's  added  peak MB  start-up s  CPU-s");
        for (String trial : trials) {
            System.out.println(trial.equals("wrk") ? wrk(512, seconds) : kneecap(Integer.parseInt(trial), seconds));
        }
    }

    private static String kneecap(int streams, String seconds) throws IOException, InterruptedException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classPath = System.getProperty("java.class.path");
        var server = new PacedServer(streams > 1000 ? CROWD_GAP_MILLIS : GAP_MILLIS);
        String output;
        try (server) {
            output = run(java, "-cp", classPath, ClientTrial.class.getName(), server.url(), "" + streams, seconds);
        }
        ClientTrial.Result result = JsonMapper.shared().readValue(output, ClientTrial.Result.class);
        return "kneecap  %7d  %8.0f  %12.0f  %7.2f  %8.2f  %4.1f%%  %7.0f  %10.1f  %5.1f%s%s"
                .formatted(
                        streams,
                        result.tokens() / Double.parseDouble(seconds),
                        result.tokens() / result.cpuSeconds(),
                        result.ttftMs(),
                        server.medianFirstTokenMs(),
                        100 * (result.ttftMs() / server.medianFirstTokenMs() - 1),
                        result.peakMegabytes(),
                        result.startUpSeconds(),
                        result.startUpCpuSeconds(),
                        result.errors() > 0 ? "  " + result.errors() + " errors" : "",
                        result.clientLimited() ? "  client-limited" : "");
    }

    /** wrk counts no tokens, so the server's count stands for it. */
    private static String wrk(int streams, String seconds) throws IOException, InterruptedException {
        Path script = Files.createTempFile("post", ".lua");
        Files.writeString(
                script, "wrk.method = 'POST'\nwrk.body = string.rep(' word', " + ClientTrial.PROMPT_TOKENS + ")");
        var server = new PacedServer(GAP_MILLIS);
        String times;
        try (server) {
            String command = "wrk -t1 -c$1 -d$2s --timeout 60s -s \"$3\" $4 >/dev/null && LC_ALL=C times";
            times = run("bash", "-c", command, "wrk", "" + streams, seconds, script.toString(), server.url());
        } finally {
            Files.delete(script);
        }
        double cpuSeconds = SHELL_TIME
                .matcher(times.lines().toList().getLast())
                .results()
                .mapToDouble(time -> 60 * Double.parseDouble(time.group(1)) + Double.parseDouble(time.group(2)))
                .sum();
        return "wrk      %7d  %8.0f  %12.0f"
                .formatted(streams, server.tokens() / Double.parseDouble(seconds), server.tokens() / cpuSeconds);
    }

    private static String run(String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException(command[0] + " ended with status " + process.exitValue());
        }
        return output;
    }
}
