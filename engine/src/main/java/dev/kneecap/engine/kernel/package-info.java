/** Kernel results on their way to files, findings and the simulator. */
@NullMarked
package dev.kneecap.engine.kernel;

import org.jspecify.annotations.NullMarked;
