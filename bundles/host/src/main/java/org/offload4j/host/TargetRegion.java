package org.offload4j.host;

import java.lang.foreign.MemorySegment;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.LaunchLimits;

/**
 * The entry of an OpenMP target region. It is called once, and makes its own threads. Its image does not say what it
 * takes, so a launch brings a C function that makes the call, and the address of the values for that.
 */
record TargetRegion(long entry) implements DriverKernel {
    static final String PREFIX = "__omp_offloading_";

    private static final LaunchLimits ONE_ITEM = new LaunchLimits(1, 1, 1, 1, 1, 0);

    @Override
    public LaunchLimits limits() {
        return ONE_ITEM;
    }

    void run(long[] arguments) {
        Libc.callKernel(MemorySegment.ofAddress(arguments[0]), entry, arguments[1], 0, 0);
    }
}
