/** The job that carries out a {@link dev.kneecap.engine.spec.RunSpec} and saves what it measures. */
@NullMarked
package dev.kneecap.engine.run;

import org.jspecify.annotations.NullMarked;
