/** What every part of Kneecap shares. */
@NullMarked
package dev.kneecap.analysis;

import org.jspecify.annotations.NullMarked;
