package org.offload4j.benchmarks;

import java.io.IOException;
import java.util.Arrays;

/** One side of a comparison. */
sealed interface Contender permits Ours, Peer {
    /** Measures it afresh, in a process of its own, and returns the nanoseconds for one operation. */
    double measure() throws IOException;

    static double median(double... values) {
        double[] sorted = Arrays.stream(values).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
