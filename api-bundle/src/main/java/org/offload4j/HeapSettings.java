package org.offload4j;

import java.util.Objects;

/**
 * What a device's heap is to be. A device starts with 512 MiB and the bump allocator, unless the configuration says
 * otherwise.
 *
 * @param bytes its size, all of which kernels can allocate
 * @param allocator how it is shared out
 * @param tracked whether allocations are counted, which slows them
 */
public record HeapSettings(long bytes, Allocator allocator, boolean tracked) {
    private static final long LARGEST = 1L << 39;

    /** Throws {@link OffloadException} for a size that is negative or above 512 GiB. */
    public HeapSettings {
        Objects.requireNonNull(allocator);
        if (bytes < 0 || bytes > LARGEST) {
            throw new OffloadException(
                    ErrorCode.INVALID_ARGUMENT, "a heap can have from 0 to " + LARGEST + " bytes, not " + bytes);
        }
    }

    /** How a heap is shared out. Neither takes a lock, and both align blocks to 16 bytes. */
    public enum Allocator {
        /** The fastest. A free does nothing. */
        BUMP,
        /** Frees and reuses, and detects a double free. A size is rounded up to a power of two or to whole 64 KiB. */
        REUSING
    }
}
