/** The HTML report: one file, with its charts as SVG that fits any width and needs no script to be read. */
@NullMarked
package dev.kneecap.reports.html;

import org.jspecify.annotations.NullMarked;
