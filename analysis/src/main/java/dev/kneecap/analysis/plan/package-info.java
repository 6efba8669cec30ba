/** What a search of deployments is asked, and what it finds. */
@NullMarked
package dev.kneecap.analysis.plan;

import org.jspecify.annotations.NullMarked;
