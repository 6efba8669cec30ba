package dev.kneecap.jmh.client;

import com.sun.management.OperatingSystemMXBean;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.metrics.Quantity;
import dev.kneecap.analysis.metrics.View;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.stats.Percentile;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.analysis.workload.Spread;
import dev.kneecap.analysis.workload.SyntheticWorkload;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.load.client.LiveTarget;
import dev.kneecap.load.client.config.ClientConfig;
import dev.kneecap.load.text.Tokenizer;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.json.JsonMapper;

/** The first point of a run, in a process of its own. It prints its {@link Result} as JSON. */
public final class ClientTrial {
    static final int PROMPT_TOKENS = 256;

    /** @param cpuSeconds of the whole process during the point: prompts, compilers, collector and statistics too */
    record Result(
            double tokens,
            double cpuSeconds,
            double startUpCpuSeconds,
            double startUpSeconds,
            double ttftMs,
            double peakMegabytes,
            int errors,
            boolean clientLimited) {}

    private ClientTrial() {}

    /** Takes the server's URL, the number of streams and the seconds to run for. */
    public static void main(String[] args) throws IOException {
        var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        var workload = SyntheticWorkload.of(Spread.fixed(PROMPT_TOKENS), Spread.fixed(PacedServer.TOKENS_PER_REPLY));
        ClientConfig config = ClientConfig.builder(args[0]).model("paced").build();
        PointPlan plan = PointPlan.of(
                new Load.Concurrent(Integer.parseInt(args[1])), new Rule.MaxDuration(Double.parseDouble(args[2])));
        var cpuNanosAtStart = new AtomicLong();
        // The workload is opened as a point's preparation begins, after any rehearsal.
        Workload timed = seed -> {
            cpuNanosAtStart.set(system.getProcessCpuTime());
            return workload.requests(seed);
        };
        try (var target = LiveTarget.connect(config, timed, Tokenizer.bundled(), false, Watcher.NONE)) {
            Measurement point = target.measure(plan);
            var result = new Result(
                    point.metrics().throughput() * point.seconds(),
                    (system.getProcessCpuTime() - cpuNanosAtStart.get()) / 1e9,
                    cpuNanosAtStart.get() / 1e9,
                    (point.startedAt().toEpochMilli()
                                    - ManagementFactory.getRuntimeMXBean().getStartTime())
                            / 1e3,
                    point.metrics()
                            .summary(Quantity.TIME_TO_FIRST_TOKEN_MS, View.TOTAL)
                            .percentile(Percentile.P50),
                    peakMegabytes(),
                    point.requests(Status.ERRORED),
                    point.caveats().contains(Caveat.CLIENT_LIMITED));
            System.out.println(JsonMapper.shared().writeValueAsString(result));
        }
    }

    private static double peakMegabytes() throws IOException {
        Matcher peak = Pattern.compile("VmHWM:\\s*(\\d+) kB").matcher(Files.readString(Path.of("/proc/self/status")));
        return peak.find() ? Long.parseLong(peak.group(1)) * 1024 / 1e6 : Double.NaN;
    }
}
