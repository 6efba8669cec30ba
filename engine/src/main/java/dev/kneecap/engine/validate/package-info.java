/** The job that scores knee finders and searches. */
@NullMarked
package dev.kneecap.engine.validate;

import org.jspecify.annotations.NullMarked;
