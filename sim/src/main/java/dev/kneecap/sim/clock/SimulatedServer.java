package dev.kneecap.sim.clock;

import dev.kneecap.analysis.point.Server;
import dev.kneecap.analysis.point.ServerStats;

/** A server that keeps no clock of its own. */
public interface SimulatedServer extends Server {
    /**
     * Starts what work it can, and says when it next has something to complete; infinite if it is idle.
     *
     * @param horizonSeconds nothing will be asked of the server before then, so it may skip ahead
     */
    double startWork(double now, double horizonSeconds);

    /** Called at the time that {@link #startWork} gave. */
    void completeWork(double now);

    /** Its figures for the last window. */
    ServerStats stats();
}
