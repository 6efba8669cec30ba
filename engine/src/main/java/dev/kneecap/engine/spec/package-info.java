/** A run's options, checked and typed. Nothing here sends a request. */
@NullMarked
package dev.kneecap.engine.spec;

import org.jspecify.annotations.NullMarked;
