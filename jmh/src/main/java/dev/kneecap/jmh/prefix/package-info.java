/** Times the simulator's prefix cache. */
@NullMarked
package dev.kneecap.jmh.prefix;

import org.jspecify.annotations.NullMarked;
