package org.offload4j.runtime.kernel;

import org.jspecify.annotations.Nullable;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.Launch;
import org.offload4j.runtime.buffer.BufferRange;

/** A launch whose arguments have been checked. It never changes, so any threads and queues may share it. */
public final class BoundLaunch implements Launch {
    final LoadedKernel kernel;

    /** What gave the grid its blocks. A reload moves the buffers, and then gives the kernel another planner. */
    final GridPlanner planner;

    /** The bits of each scalar, and the address that each buffer had when it was checked. Structures follow. */
    final long[] values;

    /** Null where the argument is a scalar. */
    final @Nullable BufferRange[] buffers;

    private final Grid grid;

    BoundLaunch(LoadedKernel kernel, Grid grid, GridPlanner planner, long[] values, @Nullable BufferRange[] buffers) {
        this.kernel = kernel;
        this.grid = grid;
        this.planner = planner;
        this.values = values;
        this.buffers = buffers;
    }

    @Override
    public Kernel kernel() {
        return kernel;
    }

    @Override
    public Grid grid() {
        return grid;
    }

    @Override
    public String toString() {
        return kernel.name() + " over " + grid;
    }
}
