/** How long the knee finders take. */
@NullMarked
package dev.kneecap.jmh.finders;

import org.jspecify.annotations.NullMarked;
