/** Scores knee finders and searches on servers whose answers are known. */
@NullMarked
package dev.kneecap.analysis.validation;

import org.jspecify.annotations.NullMarked;
