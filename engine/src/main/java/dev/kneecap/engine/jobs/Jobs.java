package dev.kneecap.engine.jobs;

/**
 * A numbered list of independent jobs, each of which gives the same result wherever and however often it runs. The
 * list and its results are records of plain data, so that they can travel as JSON.
 */
public interface Jobs<R> {
    int count();

    R run(int index);

    Class<R> resultType();
}
