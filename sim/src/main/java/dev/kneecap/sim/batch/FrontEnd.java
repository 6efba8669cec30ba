package dev.kneecap.sim.batch;

/**
 * What delays a request on its way to the scheduler. Requests keep their order.
 *
 * @param lagSteps the steps that a busy engine has planned ahead
 * @param secondsPerRunning the wait behind the API server's work for each running sequence
 */
public record FrontEnd(double requestSeconds, double lagSteps, double secondsPerRunning) {
    public static final FrontEnd NONE = new FrontEnd(0, 0, 0);

    private static final double GOLDEN_RATIO = 0.6180339887498949;

    /** Delays spread evenly from half their mean to one and a half times it, or all would catch or miss one step. */
    double delaySeconds(int id, int running, double stepSeconds) {
        double mean = requestSeconds + (running == 0 ? 0 : lagSteps * stepSeconds + running * secondsPerRunning);
        double turns = id * GOLDEN_RATIO;
        return mean * (0.5 + turns - Math.floor(turns));
    }
}
