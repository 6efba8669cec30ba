/** What each kernel should compute, in double precision, for tests and for the checks before a timing. */
@NullMarked
package dev.kneecap.kernels.reference;

import org.jspecify.annotations.NullMarked;
