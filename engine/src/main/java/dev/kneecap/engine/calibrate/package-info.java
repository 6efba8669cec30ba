/** The calibrate job: from a file of measurements to a calibration. */
@NullMarked
package dev.kneecap.engine.calibrate;

import org.jspecify.annotations.NullMarked;
