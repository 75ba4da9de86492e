package org.offload4j.spi;

import org.osgi.annotation.versioning.ConsumerType;

/** A kernel of a loaded image, valid until that is unloaded. */
@ConsumerType
public interface DriverKernel {
    /** The largest launch that the device can make of this kernel. */
    LaunchLimits limits();

    /**
     * Whether {@link DriverQueue#launch} can pass its {@linkplain org.offload4j.Parameter.Form#AGGREGATE vectors and
     * structures}. Optional: otherwise a kernel that has one is refused.
     */
    default boolean takesAggregates() {
        return false;
    }
}
