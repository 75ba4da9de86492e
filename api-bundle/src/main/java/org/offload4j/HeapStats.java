package org.offload4j;

import java.util.OptionalLong;

/**
 * A device's heap at one moment. The figures cover the finished kernels since the last reset, and stay at zero unless
 * the heap is {@linkplain HeapSettings#tracked tracked}.
 *
 * @param settings what the heap is, or will be
 * @param reserved whether it has its memory, which is for as long as a program that uses it is loaded
 * @param allocations how many have succeeded
 * @param totalBytes the sum of their sizes, as they were asked for
 * @param smallest the smallest size, if there was any
 * @param largest the largest size, if there was any
 */
public record HeapStats(
        HeapSettings settings,
        boolean reserved,
        long allocations,
        long totalBytes,
        OptionalLong smallest,
        OptionalLong largest) {
    /** The figures in words. */
    public String summary() {
        return allocations + (allocations == 1 ? " allocation, " : " allocations, ") + totalBytes + " bytes in all"
                + (smallest.isPresent() ? ", smallest " + smallest.getAsLong() : "")
                + (largest.isPresent() ? ", largest " + largest.getAsLong() : "");
    }
}
