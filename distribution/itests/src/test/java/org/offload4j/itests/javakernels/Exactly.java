package org.offload4j.itests.javakernels;

import java.math.BigDecimal;
import java.math.MathContext;

/** The true errors of exp and log, from a series in 40 digits. */
final class Exactly {
    private static final MathContext DIGITS = new MathContext(40);
    private static final int HALVINGS = 12;

    private Exactly() {}

    static double ulpsFromExp(double x, double result) {
        if (!(Math.abs(x) < 800) || !Double.isFinite(result)) {
            return Double.compare(result, StrictMath.exp(x)) == 0 ? 0 : Double.POSITIVE_INFINITY;
        }
        return exp(x).subtract(new BigDecimal(result))
                .abs()
                .divide(new BigDecimal(Math.ulp(result)), DIGITS)
                .doubleValue();
    }

    /** A small error in a logarithm is the relative error of its exponential. */
    static double ulpsFromLog(double x, double result) {
        if (!Double.isFinite(result) || !Double.isFinite(StrictMath.log(x))) {
            return Double.compare(result, StrictMath.log(x)) == 0 ? 0 : Double.POSITIVE_INFINITY;
        }
        return exp(result)
                        .divide(new BigDecimal(x), DIGITS)
                        .subtract(BigDecimal.ONE)
                        .abs()
                        .doubleValue()
                / Math.ulp(result);
    }

    private static BigDecimal exp(double x) {
        BigDecimal small = new BigDecimal(x).divide(BigDecimal.valueOf(1 << HALVINGS), DIGITS);
        BigDecimal sum = BigDecimal.ONE;
        for (int term = 25; term > 0; term--) {
            sum = sum.multiply(small).divide(BigDecimal.valueOf(term), DIGITS).add(BigDecimal.ONE, DIGITS);
        }
        return sum.pow(1 << HALVINGS, DIGITS);
    }
}
