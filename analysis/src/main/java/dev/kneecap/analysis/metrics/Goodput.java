package dev.kneecap.analysis.metrics;

import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.log.Field;
import dev.kneecap.analysis.log.RequestLog;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.log.Window;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The requests that stayed within the limit of every SLO at once.
 *
 * @param attainment their share of those whose fate is known: the ones that ended, or were cut off past a limit
 */
public record Goodput(double attainment, double requestsPerSecond, double tokensPerSecond) {
    /** Null without SLOs, or with no request to judge. */
    static @Nullable Goodput of(RequestLog log, Window window, Population population, List<Slo> slos) {
        int judged = 0;
        int kept = 0;
        int keptInside = 0;
        double tokens = 0;
        for (int id : slos.isEmpty() ? new int[0] : population.ids(View.TOTAL.mask())) {
            boolean missed = log.status(id) == Status.ERRORED;
            for (Slo slo : slos) {
                missed |= 1000 * log.latencySeconds(id, slo.latency().metric()) > slo.limitMs();
            }
            boolean good = !missed && log.status(id) == Status.SUCCESSFUL;
            judged += missed || good ? 1 : 0;
            kept += good ? 1 : 0;
            if (good && window.contains(log.get(Field.END_SECONDS, id))) {
                keptInside++;
                tokens += log.get(Field.OUTPUT_TOKENS, id);
            }
        }
        return judged == 0 || window.seconds() == 0
                ? null
                : new Goodput((double) kept / judged, keptInside / window.seconds(), tokens / window.seconds());
    }
}
