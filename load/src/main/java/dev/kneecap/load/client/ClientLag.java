package dev.kneecap.load.client;

import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/**
 * Decides whether the client, and not the server, shaped a point. Any machine delays a thread now and then, so the
 * question is whether the delays were large beside what was being measured.
 */
final class ClientLag {
    /** A delay below this is within what a shared machine does to any process. */
    private static final double NOISE_SECONDS = 0.010;
    /** Requests that are due together share any hiccup, so their median gets more room. */
    private static final double BURST_NOISE_SECONDS = 0.050;
    /** One hiccup can fill a very short point; less lost time than this is not evidence. */
    private static final double MIN_LOST_SECONDS = 0.25;

    private static final double MAX_SHARE_OF_TTFT = 0.1;
    private static final double MAX_STARVED_SHARE = 0.05;
    /** A loop this busy is a queue in its own right, however short each wait in it. */
    private static final double MAX_BUSY_SHARE = 0.85;
    /** From here on the loop's lateness is its own work, and gets no allowance for noise. */
    private static final double WORKING_SHARE = 0.4;

    private double lateSeconds;
    /** The delay of an event, integrated over the moments at which it could have come. */
    private double delayArea;

    private final DescriptiveStatistics sendDelays = new DescriptiveStatistics();
    private boolean exhausted;

    /** A timer that was set {@code intervalSeconds} ahead ran this late. */
    void ticked(double intervalSeconds, double late) {
        lateSeconds += late;
        delayArea += late * (intervalSeconds + late / 2);
    }

    /** A request was handed to the network this long after the client set out to send it. */
    void sent(double delaySeconds) {
        sendDelays.addValue(delaySeconds);
    }

    /** A request failed for want of a file descriptor or a port. */
    void exhausted() {
        exhausted = true;
    }

    /**
     * @param busySeconds the processor time of the event loop
     * @param starvedSeconds how long the loop waited for prompts
     * @param ttftSeconds the point's median, or 0 if no token came
     */
    boolean distorted(double pointSeconds, double busySeconds, double starvedSeconds, double ttftSeconds) {
        double delay = delayArea / pointSeconds;
        double tolerated = MAX_SHARE_OF_TTFT * ttftSeconds;
        double noise = busySeconds > WORKING_SHARE * pointSeconds ? 0 : NOISE_SECONDS;
        return exhausted
                || starvedSeconds > Math.max(MIN_LOST_SECONDS, MAX_STARVED_SHARE * pointSeconds)
                || busySeconds > Math.max(MIN_LOST_SECONDS, MAX_BUSY_SHARE * pointSeconds)
                || (lateSeconds > MIN_LOST_SECONDS && delay > Math.max(noise, tolerated))
                || sendDelays.getPercentile(50) > Math.max(BURST_NOISE_SECONDS, tolerated);
    }
}
