/** The models and GPUs that the simulator knows. Their figures are data, in the resources of this package. */
@NullMarked
package dev.kneecap.sim.catalogue;

import org.jspecify.annotations.NullMarked;
