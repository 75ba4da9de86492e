package org.offload4j.runtime.memory;

/** Counts what a device's pools have taken from its driver. */
public final class DriverUsage {
    /** The counts at one moment. */
    public record Snapshot(long bytes, long peakBytes, long allocations, long frees) {}

    private long bytes;
    private long peakBytes;
    private long allocations;
    private long frees;

    synchronized void allocated(Chunk chunk) {
        bytes += chunk.bytes();
        peakBytes = Math.max(bytes, peakBytes);
        allocations++;
    }

    synchronized void freed(Chunk chunk) {
        bytes -= chunk.bytes();
        frees++;
    }

    public synchronized Snapshot snapshot() {
        return new Snapshot(bytes, peakBytes, allocations, frees);
    }
}
