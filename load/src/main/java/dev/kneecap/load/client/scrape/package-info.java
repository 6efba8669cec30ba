/** The server's own view of its load, from its Prometheus page. */
@NullMarked
package dev.kneecap.load.client.scrape;

import org.jspecify.annotations.NullMarked;
