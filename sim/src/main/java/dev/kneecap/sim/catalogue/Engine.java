package dev.kneecap.sim.catalogue;

/**
 * What a serving engine adds to its kernels.
 *
 * @param layerMicros a layer's launches and small kernels
 * @param allReduceMicros the least that an all-reduce takes
 * @param sequenceMicros scheduling, sampling and handing out one sequence's token
 * @param arithmeticShare the share that it sustains of the arithmetic which the kernels reach when timed alone
 */
public record Engine(
        String name, double layerMicros, double allReduceMicros, double sequenceMicros, double arithmeticShare) {}
