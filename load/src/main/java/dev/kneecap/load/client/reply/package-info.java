/** Turns the bytes of a response into a reply: its tokens, their times, and what went wrong. */
@NullMarked
package dev.kneecap.load.client.reply;

import org.jspecify.annotations.NullMarked;
