package org.offload4j.host;

import org.offload4j.Grid;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.spi.NativeWords;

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

    /** The last word is no part of the structure. The leader's floating-point mode is saved there. */
    private static final int MODE = (int) BYTES / Long.BYTES - 1;

    private final NativeWords words;

    LaunchFrame() {
        long address = Libc.mapStack(Supervisor.STACK_BYTES + BYTES);
        if (address == -1) {
            throw new OutOfDeviceMemoryException("the host has no room for a queue");
        }
        words = new NativeWords(Libc.memory(address + Supervisor.STACK_BYTES, BYTES));
    }

    void set(Grid grid, long parts, long[] arguments) {
        words.put(0, grid.x());
        words.put(1, grid.y());
        words.put(2, grid.z());
        words.put(3, grid.blockX());
        words.put(4, grid.blockY());
        words.put(5, grid.blockZ());
        words.put(SHARED_BYTES, grid.sharedBytes());
        words.put(PARTS, parts);
        words.put(ARGUMENTS, arguments);
    }

    /** Runs a range of parts, on the one thread that leads the run. */
    void lead(HostKernel kernel, long first, long end) {
        long stack = words.address(0) - 64;
        if (kernel.keepsMode) {
            Libc.callKernel(kernel.entry, words.address(0), first, end, stack);
        } else {
            Libc.callKeepingMode(words.address(MODE), kernel.entry, words.address(0), first, end, stack);
        }
    }

    /** Runs a range of parts on a helper, which has a large stack. */
    void help(HostKernel kernel, long first, long end) {
        Libc.callKernel(kernel.entry, words.address(0), first, end, 0);
        if (!kernel.keepsMode) {
            Libc.resetMode();
        }
    }

    void free() {
        Libc.unmap(words.address(0) - Supervisor.STACK_BYTES, Supervisor.STACK_BYTES + BYTES);
    }
}
