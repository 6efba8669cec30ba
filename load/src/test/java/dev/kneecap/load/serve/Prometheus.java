package dev.kneecap.load.serve;

/** Reads one sample of a metrics page. */
final class Prometheus {
    private Prometheus() {}

    static double value(String page, String name) {
        String line = page.lines()
                .filter(text -> text.startsWith("vllm:" + name + "{"))
                .findFirst()
                .orElseThrow();
        return Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1));
    }
}
