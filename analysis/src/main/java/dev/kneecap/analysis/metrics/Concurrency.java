package dev.kneecap.analysis.metrics;

import dev.kneecap.analysis.log.Field;
import dev.kneecap.analysis.log.RequestLog;
import dev.kneecap.analysis.log.Window;
import dev.kneecap.analysis.stats.Column;
import dev.kneecap.analysis.stats.Sample;
import dev.kneecap.analysis.stats.Summary;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** The number of requests in flight, weighted by how long it held inside the window. */
final class Concurrency {
    private Concurrency() {}

    static Map<View, Summary> summaries(RequestLog log, Window window, Population population) {
        var byMask = new HashMap<Integer, Summary>();
        return View.each(view -> byMask.computeIfAbsent(
                population.effective(view.mask()),
                mask -> mask == 0 ? Summary.EMPTY : summary(secondsAtEachLevel(log, window, population, mask))));
    }

    /** Merges the sends with the ends; the log has both in order of time. */
    private static double[] secondsAtEachLevel(RequestLog log, Window window, Population population, int mask) {
        int[] ids = population.ids(mask);
        long[] sends = new long[ids.length + 1];
        long[] ends = new long[ids.length + 1];
        for (int i = 0; i < ids.length; i++) {
            sends[i] = clip(log.sentSeconds(ids[i]), window);
        }
        int ended = 0;
        for (int rank = 0; ended < ids.length; rank++) {
            int id = log.idByEndOrder(rank);
            if (ids.length == log.size() || population.overlaps(mask, id, Field.END_SECONDS)) {
                ends[ended++] = clip(log.get(Field.END_SECONDS, id), window);
            }
        }
        sends[ids.length] = Long.MAX_VALUE;
        ends[ids.length] = Long.MAX_VALUE;

        double[] seconds = new double[64];
        double last = window.startSeconds();
        int sent = 0;
        for (int event = 0; event < 2 * ids.length; event++) {
            int level = Math.max(0, 2 * sent - event);
            if (level == seconds.length) {
                seconds = Arrays.copyOf(seconds, 2 * level);
            }
            long send = sends[sent];
            long end = ends[event - sent];
            // The sign bit in place of a branch, which would be guessed wrong half the time.
            sent += (int) ((send - end) >>> 63);
            double now = Double.longBitsToDouble(Math.min(send, end));
            seconds[level] += now - last;
            last = now;
        }
        seconds[0] += window.endSeconds() - last;
        return seconds;
    }

    /** As bits, which order times as their values do and are quicker to compare. */
    private static long clip(double seconds, Window window) {
        long bits = Double.doubleToRawLongBits(seconds);
        return Math.min(
                Math.max(bits, Double.doubleToRawLongBits(window.startSeconds())),
                Double.doubleToRawLongBits(window.endSeconds()));
    }

    private static Summary summary(double[] secondsAtEachLevel) {
        double[] levels = new double[secondsAtEachLevel.length];
        Arrays.setAll(levels, level -> secondsAtEachLevel[level] > 0 ? level : Double.NaN);
        return Sample.of(levels, Column.of(secondsAtEachLevel)).summary();
    }
}
