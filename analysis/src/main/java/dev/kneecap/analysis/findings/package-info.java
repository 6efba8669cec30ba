/** Everything that one curve says, gathered for the reports. */
@NullMarked
package dev.kneecap.analysis.findings;

import org.jspecify.annotations.NullMarked;
