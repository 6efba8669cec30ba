/** JMH timings of the decode kernels. Only the forked JVMs load the Vector API. */
@NullMarked
package dev.kneecap.jmh.kernels;

import org.jspecify.annotations.NullMarked;
