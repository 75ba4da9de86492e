package org.offload4j;

import java.util.List;
import java.util.OptionalLong;

/**
 * A device's memory use, over all kinds of memory. The figures agree with each other when no thread is allocating.
 *
 * @param liveBuffers open buffers that are not empty
 * @param liveBytes the bytes that were asked for them
 * @param pendingBytes the bytes of closed buffers that queued work still uses
 * @param cachedBytes idle memory in the pools
 * @param reservedBytes all that the pools hold from the driver
 * @param peakBytes the most that they have held
 * @param driverAllocations how often the pools have taken memory from the driver
 * @param driverFrees how often they have given it back
 * @param driverFreeBytes the free memory as the driver reports it, if it can
 * @param owners each open owner that has had a buffer
 * @param heap the device heap, which the pools hold while it is reserved
 */
public record MemoryStats(
        long liveBuffers,
        long liveBytes,
        long pendingBytes,
        long cachedBytes,
        long reservedBytes,
        long peakBytes,
        long driverAllocations,
        long driverFrees,
        OptionalLong driverFreeBytes,
        List<Owner> owners,
        HeapStats heap) {
    /** Copies the list, so that the record cannot change. */
    public MemoryStats {
        owners = List.copyOf(owners);
    }

    /**
     * One owner's share.
     *
     * @param name a bundle's symbolic name or {@code application}, followed by {@code /N} for each nested scope
     * @param liveBuffers its open buffers that are not empty
     * @param liveBytes the bytes that were asked for them
     * @param peakBytes the most that those have been
     */
    public record Owner(String name, long liveBuffers, long liveBytes, long peakBytes) {}
}
