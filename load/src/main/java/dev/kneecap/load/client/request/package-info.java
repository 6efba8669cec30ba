/** Prepares prompts ahead of their time, and puts them into request bodies. */
@NullMarked
package dev.kneecap.load.client.request;

import org.jspecify.annotations.NullMarked;
