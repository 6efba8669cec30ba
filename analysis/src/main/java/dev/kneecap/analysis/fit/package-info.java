/** Measured figures beside a model's predictions of them. */
@NullMarked
package dev.kneecap.analysis.fit;

import org.jspecify.annotations.NullMarked;
