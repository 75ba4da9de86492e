package org.offload4j;

/** Where a buffer lives. */
public enum MemoryKind {
    /** On the device. Java reaches it only by copying. */
    DEVICE,
    /** On the host, in pages that the device can copy to and from in the background. */
    PINNED,
    /** Where both Java and kernels can address it. */
    SHARED
}
