/** Findings as pictures. */
@NullMarked
package dev.kneecap.reports.chart;

import org.jspecify.annotations.NullMarked;
