/** One point of a sweep: its plan, the driver that carries it out against any server, and its measurement. */
@NullMarked
package dev.kneecap.analysis.point;

import org.jspecify.annotations.NullMarked;
