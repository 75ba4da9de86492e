package org.offload4j.host;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import org.offload4j.Grid;
import org.offload4j.OutOfDeviceMemoryException;

/**
 * The {@code struct offload__frame} of device-rtl's host.h. A queue runs one kernel at a time, so it needs one. Below the
 * frame lies a stack for the thread that leads the run, which may be a caller with a small stack of its own.
 */
final class LaunchFrame {
    private static final int SHARED_BYTES = 6;
    private static final int PARTS = 7;
    private static final int ARGUMENTS = 8;

    /** Holds the most arguments that a signature can have. */
    private static final long BYTES = 4096;

    private final MemorySegment memory;

    /** What the frame holds. Comparing is cheaper than a checked store, and little changes from launch to launch. */
    private final long[] written = new long[(int) BYTES / Long.BYTES];

    LaunchFrame() {
        long address = Libc.mapStack(Workers.STACK_BYTES + BYTES);
        if (address == -1) {
            throw new OutOfDeviceMemoryException("the host has no room for a queue");
        }
        memory = Libc.memory(address + Workers.STACK_BYTES, BYTES);
    }

    void set(Grid grid, long parts, long[] arguments) {
        put(0, grid.x());
        put(1, grid.y());
        put(2, grid.z());
        put(3, grid.blockX());
        put(4, grid.blockY());
        put(5, grid.blockZ());
        put(SHARED_BYTES, grid.sharedBytes());
        put(PARTS, parts);
        for (int i = 0; i < arguments.length; i++) {
            put(ARGUMENTS + i, arguments[i]);
        }
    }

    private void put(int index, long value) {
        if (written[index] != value) {
            written[index] = value;
            memory.setAtIndex(JAVA_LONG, index, value);
        }
    }

    /** Runs a range of parts, on the one thread that leads the run. */
    void lead(HostKernel kernel, long first, long end) {
        Libc.callKernel(kernel.entry, memory.address(), first, end, memory.address() - 64);
    }

    /** Runs a range of parts on a helper, which has a large stack. */
    void help(HostKernel kernel, long first, long end) {
        Libc.callKernel(kernel.entry, memory.address(), first, end, 0);
    }

    void free() {
        Libc.unmap(memory.address() - Workers.STACK_BYTES, Workers.STACK_BYTES + BYTES);
    }
}
