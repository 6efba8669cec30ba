package dev.kneecap.sim.calibrate;

import dev.kneecap.sim.cost.Term;
import org.apache.commons.math3.util.FastMath;

/** A term as the optimiser sees it: a coordinate in which equal steps matter about equally, and a prior. */
sealed interface Unknown {
    Term term();

    double value(double coordinate);

    double coordinate(double value);

    /** How fast the value rises with the coordinate, at this value. */
    double slope(double value);

    /** A simulation is not smooth, so slopes are taken over steps that are far larger than its jitter. */
    double nudge();

    /** How many deviations from the likely this value is, where the server as a whole is this much slower. */
    double surprise(double value, double logSlower);

    /** A factor on a figure of the catalogue; {@code spread} is that of its logarithm. */
    record Factor(Term term, double likely, double spread) implements Unknown {
        private static final double MAX_LOG = 12;

        @Override
        public double value(double coordinate) {
            return Math.exp(Math.clamp(coordinate, -MAX_LOG, MAX_LOG));
        }

        @Override
        public double coordinate(double value) {
            return Math.log(value);
        }

        @Override
        public double slope(double value) {
            return value;
        }

        @Override
        public double nudge() {
            return Math.min(spread / 4, 0.15);
        }

        /** A server that is slow at one part of a step is likely to be slow at the rest. */
        @Override
        public double surprise(double value, double logSlower) {
            return (Math.log(value / likely) - (term.isPartOfAStep() ? logSlower : 0)) / spread;
        }
    }

    /**
     * A delay, which may be zero.
     *
     * @param usual a value that is no surprise
     * @param telling a value that would about double the TTFT
     */
    record Delay(Term term, double usual, double telling) implements Unknown {
        private static final double MAX_COORDINATE = 6;

        @Override
        public double value(double coordinate) {
            return telling * Math.sinh(Math.min(Math.abs(coordinate), MAX_COORDINATE));
        }

        @Override
        public double coordinate(double value) {
            return FastMath.asinh(value / telling);
        }

        @Override
        public double slope(double value) {
            return Math.hypot(telling, value);
        }

        @Override
        public double nudge() {
            return 0.2;
        }

        @Override
        public double surprise(double value, double logSlower) {
            return Math.log1p(value / usual) / 1.5;
        }
    }
}
