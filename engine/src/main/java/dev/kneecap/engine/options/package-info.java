/** Option text and config files, read into one tree; and typed access to that tree. */
@NullMarked
package dev.kneecap.engine.options;

import org.jspecify.annotations.NullMarked;
