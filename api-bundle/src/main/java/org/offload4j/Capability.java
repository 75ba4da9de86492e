package org.offload4j;

/** A feature that some devices lack. Using it there throws with {@link ErrorCode#UNSUPPORTED}. */
public enum Capability {
    /** {@link MemoryKind#SHARED} buffers. */
    SHARED_MEMORY,
    /** {@link MemoryKind#PINNED} buffers as kernel arguments. */
    PINNED_ARGUMENTS,
    /** {@link Program#global}. */
    GLOBALS,
    /** Kernels that allocate on the {@linkplain Device#resetHeap() device heap}. */
    HEAP,
    /** Barriers in blocks of more than one work-item. Without this, such a barrier is a {@link KernelFaultException}. */
    BARRIERS
}
