/** The plan job: from a demand and prices to a deployment. */
@NullMarked
package dev.kneecap.engine.plan;

import org.jspecify.annotations.NullMarked;
