/** Connections and HTTP calls, with no knowledge of what they carry. */
@NullMarked
package dev.kneecap.load.client.http;

import org.jspecify.annotations.NullMarked;
