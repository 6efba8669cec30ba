/** Measures a live server that speaks OpenAI's protocol. {@link dev.kneecap.load.client.LiveTarget} is the way in. */
@NullMarked
package dev.kneecap.load.client;

import org.jspecify.annotations.NullMarked;
