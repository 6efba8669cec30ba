/** The curves that the manual shows, made from fixed seeds. */
@NullMarked
package dev.kneecap.engine.reference;

import org.jspecify.annotations.NullMarked;
