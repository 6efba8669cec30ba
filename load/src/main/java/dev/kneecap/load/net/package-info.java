/** What every connection needs to know of the network around it. */
@NullMarked
package dev.kneecap.load.net;

import org.jspecify.annotations.NullMarked;
