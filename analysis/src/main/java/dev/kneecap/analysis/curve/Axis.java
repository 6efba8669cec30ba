package dev.kneecap.analysis.curve;

import java.util.List;

/**
 * The knob that a sweep turned.
 *
 * @param name {@code rate}, {@code concurrency}, {@code burst}, or a server setting such as {@code max_num_seqs}
 */
public record Axis(String name) {
    /** Offered requests a second, in an open loop. */
    public static final Axis RATE = new Axis("rate");
    /** Streams in flight, in a closed loop. */
    public static final Axis CONCURRENCY = new Axis("concurrency");
    /** Requests sent all at once. */
    public static final Axis BURST = new Axis("burst");
    /** A table that does not name its knob. */
    public static final Axis UNNAMED = new Axis("load");

    public boolean isServerSetting() {
        return !List.of(RATE, CONCURRENCY, BURST, UNNAMED).contains(this);
    }
}
