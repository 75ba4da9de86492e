package org.offload4j.isolation.link;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.ThreadLocalRandom;
import org.offload4j.OutOfDeviceMemoryException;

/**
 * Memory that both processes map at one address, so that no pointer needs translating.
 *
 * @param file the parent's descriptor for it
 */
public record SharedMemory(int file, long address, long bytes) {
    /** Linux itself puts nothing between these two, so the address is free in a child too. */
    private static final long LOWEST = 1L << 44;

    private static final long HIGHEST = 1L << 46;
    private static final long HUGE_PAGE = 2 << 20;
    private static final int TRIES = 16;

    /** In the parent. It is filled with zeros. */
    public static SharedMemory create(long bytes) {
        int file = Posix.newFile(bytes);
        for (int i = 0; i < TRIES; i++) {
            long address = ThreadLocalRandom.current().nextLong(LOWEST, HIGHEST) & -HUGE_PAGE;
            if (Posix.mapAt(address, bytes, file)) {
                return new SharedMemory(file, address, bytes);
            }
        }
        Posix.close(file);
        throw new OutOfDeviceMemoryException("the host has no room for " + bytes + " bytes");
    }

    /** In the child. */
    public void mapFrom(long parent) {
        int own = Posix.open(Posix.pathOf(parent, file));
        boolean mapped = Posix.mapAt(address, bytes, own);
        Posix.close(own);
        if (!mapped) {
            throw new OutOfDeviceMemoryException("the child process has no room for " + bytes + " bytes");
        }
    }

    public MemorySegment segment() {
        return Posix.memory(address, bytes);
    }

    /** In the parent, once no further child is to map it. */
    public void closeFile() {
        Posix.close(file);
    }

    public void unmap() {
        Posix.unmap(address, bytes);
    }
}
