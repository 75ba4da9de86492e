package org.offload4j.host;

import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.LaunchLimits;

/** The entry of an OpenMP target region. It is called once, and makes its own threads. */
record TargetRegion(long entry) implements DriverKernel {
    static final String PREFIX = "__omp_offloading_";

    private static final LaunchLimits ONE_ITEM = new LaunchLimits(1, 1, 1, 1, 1, 0);

    @Override
    public LaunchLimits limits() {
        return ONE_ITEM;
    }
}
