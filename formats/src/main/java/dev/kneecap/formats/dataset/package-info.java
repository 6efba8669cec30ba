/** Files of prompts for live runs, read as streams. */
@NullMarked
package dev.kneecap.formats.dataset;

import org.jspecify.annotations.NullMarked;
