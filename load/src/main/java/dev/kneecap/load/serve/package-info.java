/** The simulator's scheduler in real time, behind the OpenAI protocol. */
@NullMarked
package dev.kneecap.load.serve;

import org.jspecify.annotations.NullMarked;
