/** Times every command, library entry point and HTTP route, at three sizes. */
@NullMarked
package dev.kneecap.jmh.commands;

import org.jspecify.annotations.NullMarked;
