package org.offload4j.host;

import java.lang.foreign.MemorySegment;
import org.offload4j.Grid;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.LaunchLimits;

/** A kernel's entry, and what its runs have shown of how long it takes. */
final class HostKernel implements DriverKernel {
    /** About what it costs to wake another thread, so below this one thread alone is faster. */
    static final long SHORT_NANOS = 25_000;

    /** About what it costs to switch between two threads that are awake, so other queues can as well wait this long. */
    static final long BRIEF_NANOS = 3_000;

    /** The block limits are those of current GPUs, so that a launch that works here works there. */
    private static final LaunchLimits LIMITS =
            new LaunchLimits(1024, 64, Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE, 64 << 10);

    final MemorySegment entry;
    /** Whether the entry restores the thread's floating-point mode. Those that the first release built do not. */
    final boolean keepsMode;
    /** The largest grid that has been short since the last long run of one that size. A race only misleads one run. */
    private volatile long shortUpTo;
    /** The same for brief runs. */
    private volatile long briefUpTo;

    HostKernel(MemorySegment entry, boolean keepsMode) {
        this.keepsMode = keepsMode;
        this.entry = entry;
    }

    @Override
    public LaunchLimits limits() {
        return LIMITS;
    }

    boolean isLikelyShort(Grid grid) {
        return grid.size() <= shortUpTo;
    }

    boolean isLikelyBrief(Grid grid) {
        return grid.size() <= briefUpTo;
    }

    /** Writes only when it learns something, because every thread that launches the kernel reads this. */
    void observe(Grid grid, long nanos) {
        boolean wasShort = nanos < SHORT_NANOS;
        if (wasShort != isLikelyShort(grid)) {
            shortUpTo = wasShort ? grid.size() : 0;
        }
        boolean wasBrief = nanos < BRIEF_NANOS;
        if (wasBrief != isLikelyBrief(grid)) {
            briefUpTo = wasBrief ? grid.size() : 0;
        }
    }
}
