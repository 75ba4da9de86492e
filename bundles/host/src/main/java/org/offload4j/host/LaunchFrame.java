package org.offload4j.host;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import org.offload4j.Grid;
import org.offload4j.OutOfDeviceMemoryException;

/** The {@code struct offload__launch} of device-rtl's host.h. A queue runs one kernel at a time, so it needs one. */
final class LaunchFrame {
    private static final int PARTS = 6;
    private static final int ARGUMENTS = 7;
    /** One page, which holds the 255 arguments that a signature can have. */
    private static final long BYTES = 4096;

    private final MemorySegment memory;

    LaunchFrame() {
        long address = Libc.map(BYTES);
        if (address == -1) {
            throw new OutOfDeviceMemoryException("the host has no room for a queue");
        }
        memory = Libc.memory(address, BYTES);
    }

    /** Fills the frame, and returns its address. */
    long set(Grid grid, long parts, long[] arguments) {
        memory.setAtIndex(JAVA_LONG, 0, grid.x());
        memory.setAtIndex(JAVA_LONG, 1, grid.y());
        memory.setAtIndex(JAVA_LONG, 2, grid.z());
        memory.setAtIndex(JAVA_LONG, 3, grid.blockX());
        memory.setAtIndex(JAVA_LONG, 4, grid.blockY());
        memory.setAtIndex(JAVA_LONG, 5, grid.blockZ());
        memory.setAtIndex(JAVA_LONG, PARTS, parts);
        for (int i = 0; i < arguments.length; i++) {
            memory.setAtIndex(JAVA_LONG, ARGUMENTS + (long) i, arguments[i]);
        }
        return memory.address();
    }

    void free() {
        Libc.unmap(memory.address(), BYTES);
    }
}
