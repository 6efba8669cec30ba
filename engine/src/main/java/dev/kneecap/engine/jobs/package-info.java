/** Lists of independent jobs, and where they run. */
@NullMarked
package dev.kneecap.engine.jobs;

import org.jspecify.annotations.NullMarked;
