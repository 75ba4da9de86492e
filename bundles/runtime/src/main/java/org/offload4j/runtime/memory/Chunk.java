package org.offload4j.runtime.memory;

import java.util.concurrent.atomic.AtomicLong;
import org.offload4j.OutOfDeviceMemoryException;

/**
 * One allocation from the driver. A reload frees it and allocates it again elsewhere, and its blocks move with it.
 *
 * <p>A subclass allocates no Java object after the driver has given memory, nor before it gives that back. A full Java
 * heap therefore cannot leak device memory.
 */
public abstract class Chunk {
    private static final AtomicLong SERIALS = new AtomicLong();

    /** Orders chunks. Their addresses cannot, because those change. */
    final long serial = SERIALS.incrementAndGet();

    private final long bytes;
    private volatile long address;
    private volatile long hostAddress;

    /** Whether it has memory from a driver. */
    boolean backed;

    protected Chunk(long bytes) {
        this.bytes = bytes;
    }

    /** Gets memory from the driver, and calls {@link #moveTo}. Throws {@link OutOfDeviceMemoryException} if there is no room. */
    protected abstract void allocate();

    /** Gives the driver its memory back. */
    protected abstract void free();

    /** Lets go of whatever the chunk keeps between two drivers. This is the last call. */
    protected void discard() {}

    protected final void moveTo(long deviceAddress, long addressOnHost) {
        address = deviceAddress;
        hostAddress = addressOnHost;
    }

    /** Where the device sees it. */
    public final long address() {
        return address;
    }

    /** Where the host sees it, if it can. */
    public final long hostAddress() {
        return hostAddress;
    }

    public final long bytes() {
        return bytes;
    }
}
