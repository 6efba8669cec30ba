package dev.kneecap.formats.tools;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.result.Setup;
import org.jspecify.annotations.Nullable;

/**
 * What runs must share to lie on one curve.
 *
 * @param name the curve's name where the file gives one, or else empty
 * @param axis {@link Axis#UNNAMED} where the file does not hold the load
 */
public record Series(String name, Axis axis, @Nullable String arrivals, Setup setup) {}
