package org.offload4j.spi;

import org.osgi.annotation.versioning.ConsumerType;

/** A kernel of a loaded image, valid until that is unloaded. */
@ConsumerType
public interface DriverKernel {
    /** The largest launch that the device can make of this kernel. */
    LaunchLimits limits();
}
