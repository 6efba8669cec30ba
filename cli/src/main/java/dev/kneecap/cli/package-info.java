/** The kneecap command: each class parses options, calls the library and prints. */
@NullMarked
package dev.kneecap.cli;

import org.jspecify.annotations.NullMarked;
