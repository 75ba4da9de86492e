package org.offload4j.runtime.memory;

/** Counts what a device's pools have taken from its driver. */
public final class DriverUsage {
    /** The counts at one moment. */
    public record Snapshot(long bytes, long peakBytes, long allocations, long frees) {}

    private Snapshot now = new Snapshot(0, 0, 0, 0);

    synchronized void allocated(Chunk chunk) {
        long bytes = now.bytes() + chunk.bytes();
        now = new Snapshot(bytes, Math.max(bytes, now.peakBytes()), now.allocations() + 1, now.frees());
    }

    synchronized void freed(Chunk chunk) {
        now = new Snapshot(now.bytes() - chunk.bytes(), now.peakBytes(), now.allocations(), now.frees() + 1);
    }

    public synchronized Snapshot snapshot() {
        return now;
    }
}
