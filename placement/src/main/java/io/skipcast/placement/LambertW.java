package io.skipcast.placement;

/** Lambert's W function, the inverse of {@code w·e^w}. */
final class LambertW {
    static final double BRANCH_POINT = -1 / Math.E;

    private static final int MAX_STEPS = 12;

    private LambertW() {}

    /** The principal branch W₀, whose values are at least −1. */
    static double principal(double x) {
        Checks.that(x >= BRANCH_POINT && Double.isFinite(x), "W is real only from -1/e up, not at %s", x);
        double w = firstGuess(x);
        if (w < -0.999) {
            // Halley's step divides by w + 1, and the series is already as exact as x allows.
            return w;
        }
        for (int i = 0; i < MAX_STEPS; i++) {
            double error = w - x * StrictMath.exp(-w);
            double step = error / (w + 1 - (w + 2) * error / (2 * w + 2));
            w -= step;
            if (Math.abs(step) <= Math.ulp(w)) {
                break;
            }
        }
        return w;
    }

    private static double firstGuess(double x) {
        if (x < -0.25) {
            double p = Math.sqrt(Math.max(0, 2 * (Math.E * x + 1)));
            return -1 + p * (1 + p * (-1.0 / 3 + p * 11 / 72));
        }
        return x < 3 ? StrictMath.log1p(x) : StrictMath.log(x) - StrictMath.log(StrictMath.log(x));
    }
}
