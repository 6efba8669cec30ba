/** Finds results in files and folders, tells their formats apart by content, and sorts their runs into curves. */
@NullMarked
package dev.kneecap.formats.results;

import org.jspecify.annotations.NullMarked;
