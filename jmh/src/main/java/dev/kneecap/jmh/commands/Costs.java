package dev.kneecap.jmh.commands;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Ways to time a piece of work. */
final class Costs {
    private static final int CALLS = 200;

    private Costs() {}

    /** A whole process, by GNU time. */
    static Job.Timed ofProcess(Path folder, List<String> command) {
        return () -> {
            Path times = folder.resolve("times");
            Path errors = folder.resolve("errors");
            Process process = new ProcessBuilder(Stream.concat(
                                    Stream.of("/usr/bin/time", "-o", times.toString(), "-f", "%U %S %M"),
                                    command.stream())
                            .toList())
                    .directory(folder.toFile())
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(errors.toFile())
                    .start();
            long start = System.nanoTime();
            if (process.waitFor() != 0) {
                throw new IOException(command + " failed: " + Files.readString(errors));
            }
            double wallSeconds = (System.nanoTime() - start) / 1e9;
            double[] figures = Pattern.compile(" ")
                    .splitAsStream(Files.readString(times).strip())
                    .mapToDouble(Double::parseDouble)
                    .toArray();
            return new Job.Cost(wallSeconds, figures[0] + figures[1], figures[2] * 1024 / 1e6);
        };
    }

    /** A call in this process, made once before to warm it. */
    static Job.Timed ofCall(Runnable call) {
        return () -> {
            call.run();
            System.gc();
            List<MemoryPoolMXBean> heap = ManagementFactory.getMemoryPoolMXBeans().stream()
                    .filter(pool -> pool.getType() == MemoryType.HEAP)
                    .toList();
            heap.forEach(MemoryPoolMXBean::resetPeakUsage);
            var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
            long cpuNanos = system.getProcessCpuTime();
            long start = System.nanoTime();
            call.run();
            return new Job.Cost(
                    (System.nanoTime() - start) / 1e9,
                    (system.getProcessCpuTime() - cpuNanos) / 1e9,
                    heap.stream()
                                    .mapToLong(pool -> pool.getPeakUsage().getUsed())
                                    .sum()
                            / 1e6);
        };
    }

    /** One request of many, to a server in this process. The CPU time is the client's and the server's together. */
    static Job.Timed ofRequest(HttpClient client, HttpRequest request) {
        return () -> {
            Job.Cost all = ofCall(() -> IntStream.range(0, CALLS).forEach(_ -> {
                        int status = client.sendAsync(request, BodyHandlers.discarding())
                                .join()
                                .statusCode();
                        if (status != 200) {
                            throw new IllegalStateException(request + " got HTTP " + status);
                        }
                    }))
                    .run();
            return new Job.Cost(all.wallSeconds() / CALLS, all.cpuSeconds() / CALLS, all.peakMegabytes());
        };
    }
}
