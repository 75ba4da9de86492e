package org.offload4j;

import java.util.function.IntToDoubleFunction;

/**
 * The order in which {@link Work#sum} adds reals. device-rtl's java/loops.h has the same, and says why it is this one.
 */
final class OrderedSum {
    private static final int LANES = 32;
    private static final int MOST_TILES = 2048;
    private static final int FEWEST_ROWS = 32;
    private static final int GROUPS = 256;

    private OrderedSum() {}

    static double of(int n, IntToDoubleFunction term) {
        int tile = LANES * Math.max(FEWEST_ROWS, Math.ceilDiv(n, LANES * MOST_TILES));
        double[] partials = new double[Math.ceilDiv(Math.max(n, 0), tile) * LANES];
        for (int i = 0; i < n; i++) {
            partials[i / tile * LANES + i % LANES] += term.applyAsDouble(i);
        }
        double[] groups = new double[GROUPS];
        for (int i = 0; i < partials.length; i++) {
            groups[i % GROUPS] += partials[i];
        }
        double sum = 0;
        for (double group : groups) {
            sum += group;
        }
        return sum;
    }
}
