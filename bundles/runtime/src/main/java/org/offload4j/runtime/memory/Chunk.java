package org.offload4j.runtime.memory;

import java.util.concurrent.atomic.AtomicLong;

/** Memory as it came from the driver. A reload gives it a new place, and its blocks go with it. */
public final class Chunk {
    private static final AtomicLong SERIALS = new AtomicLong();

    /** Orders chunks, as their addresses cannot. */
    final long serial = SERIALS.incrementAndGet();

    private final long bytes;
    private volatile long address;
    private volatile long hostAddress;

    /** Whether its memory has gone back to a driver, with none in its place yet. */
    boolean vacant;

    Chunk(long bytes) {
        this.bytes = bytes;
    }

    /** For its {@link ChunkSource}. */
    public void moveTo(long deviceAddress, long addressOnHost) {
        address = deviceAddress;
        hostAddress = addressOnHost;
    }

    /** Where the device sees it. */
    public long address() {
        return address;
    }

    /** Where the host sees it, if it can. */
    public long hostAddress() {
        return hostAddress;
    }

    public long bytes() {
        return bytes;
    }
}
