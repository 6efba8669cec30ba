/** GuideLLM's knee profile: a grid of concurrencies, a two-line fit, and one finer pass around its knee. */
@NullMarked
package dev.kneecap.analysis.search.knee;

import org.jspecify.annotations.NullMarked;
