/** Tokenizers, and made-up prompts of an exact length under them. */
@NullMarked
package dev.kneecap.load.text;

import org.jspecify.annotations.NullMarked;
