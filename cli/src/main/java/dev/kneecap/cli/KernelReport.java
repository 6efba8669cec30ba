package dev.kneecap.cli;

import dev.kneecap.jmh.kernels.AttentionTimer;
import dev.kneecap.jmh.kernels.KernelTiming;
import dev.kneecap.kernels.attention.AttentionShape;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/** The result of {@code kneecap kernels}. Its components are the JSON document's keys. */
record KernelReport(
        String kernel,
        String source,
        int queryHeads,
        int kvHeads,
        int headSize,
        int blockSize,
        String kvType,
        int context,
        String platform,
        AttentionTimer settings,
        List<KernelTiming> rows) {

    static KernelReport of(AttentionShape shape, int context, AttentionTimer timer, List<KernelTiming> rows) {
        String platform = "Java " + Runtime.version() + ", " + System.getProperty("os.name") + " "
                + System.getProperty("os.arch");
        return new KernelReport(
                "attention",
                "measured",
                shape.queryHeads(),
                shape.kvHeads(),
                shape.headSize(),
                shape.blockSize(),
                shape.kvType().key(),
                context,
                platform,
                timer,
                rows);
    }

    String json() {
        return JsonMapper.builder()
                .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                .build()
                .writerWithDefaultPrettyPrinter()
                .writeValueAsString(this);
    }

    String table() {
        return String.format(
                Locale.ROOT,
                """
                Paged decode attention, measured on one thread (%s)
                %d query and %d KV heads of %d; context %,d; %s KV in blocks of %d, rotated through %d MiB or more

                batch  code path     time ms   error ms    GB/s  GFLOP/s   tokens/s  speed-up  alloc B/op
                %s

                A time is one step of the whole batch through one layer's attention. Its error is JMH's 99.9%% interval.""",
                platform,
                queryHeads,
                kvHeads,
                headSize,
                context,
                kvType,
                blockSize,
                AttentionTimer.POOL_BYTES >> 20,
                rows.stream().map(KernelReport::line).collect(Collectors.joining("\n")));
    }

    private static String line(KernelTiming row) {
        return String.format(
                Locale.ROOT,
                "%5d  %-10s %10.4f %10.4f %7.2f %8.1f %,10.0f %8.1fx %,11.0f",
                row.batch(),
                row.codePath(),
                row.timeMs(),
                row.errorMs(),
                row.gbPerS(),
                row.gflopPerS(),
                row.tokensPerS(),
                row.speedup(),
                row.allocatedBytesPerOp());
    }
}
