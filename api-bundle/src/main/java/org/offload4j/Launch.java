package org.offload4j;

import org.osgi.annotation.versioning.ProviderType;

/** A kernel with its grid and arguments. It is immutable, and any queue of the kernel's device can run it. */
@ProviderType
public interface Launch {
    /** The kernel. */
    Kernel kernel();

    /** The grid, with the block size that was given or chosen. */
    Grid grid();
}
