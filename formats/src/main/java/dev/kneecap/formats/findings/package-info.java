/** Findings as JSON and CSV, and curves read back from that JSON. */
@NullMarked
package dev.kneecap.formats.findings;

import org.jspecify.annotations.NullMarked;
