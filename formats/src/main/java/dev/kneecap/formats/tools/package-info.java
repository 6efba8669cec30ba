/** Readers of other benchmarking tools' result files. Each gives single runs, in Kneecap's units and meanings. */
@NullMarked
package dev.kneecap.formats.tools;

import org.jspecify.annotations.NullMarked;
