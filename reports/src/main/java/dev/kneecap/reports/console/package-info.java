/** Findings as plain text for a terminal. */
@NullMarked
package dev.kneecap.reports.console;

import org.jspecify.annotations.NullMarked;
