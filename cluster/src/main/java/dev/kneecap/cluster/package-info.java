/** Runs the engine's lists of jobs on Apache Spark. */
@NullMarked
package dev.kneecap.cluster;

import org.jspecify.annotations.NullMarked;
