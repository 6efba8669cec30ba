package dev.kneecap.analysis.result;

import java.util.List;

/**
 * What some files hold.
 *
 * @param notes what the reader must know: what was left out and why, and what was taken for repeats
 */
public record Results(List<Sweep> sweeps, List<String> notes) {}
