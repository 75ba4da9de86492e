package org.offload4j.host;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** One kernel's parts, which threads claim in shrinking ranges, so that they finish together however late they come. */
final class SharedRun {
    private static final long SPIN_NANOS = 200_000;

    private final HostKernel kernel;
    private final LaunchFrame frame;
    private final long parts;
    private final int cores;
    private final Thread leader = Thread.currentThread();
    private final AtomicLong next;
    private final AtomicLong unfinished;
    private volatile boolean leaderSleeps;

    SharedRun(HostKernel kernel, LaunchFrame frame, long firstPart, long parts, int cores) {
        this.kernel = kernel;
        this.frame = frame;
        this.parts = parts;
        this.cores = cores;
        next = new AtomicLong(firstPart);
        unfinished = new AtomicLong(parts - firstPart);
    }

    /** A helper that comes after the end finds no part, and touches neither the kernel nor the frame. */
    void work() {
        for (long first = next.get(); first < parts; first = next.get()) {
            long count = Math.max(1, (parts - first) / (4L * cores));
            if (next.compareAndSet(first, first + count)) {
                if (Thread.currentThread() == leader) {
                    frame.lead(kernel, first, first + count);
                } else {
                    frame.help(kernel, first, first + count);
                }
                if (unfinished.addAndGet(-count) == 0 && leaderSleeps) {
                    LockSupport.unpark(leader);
                }
            }
        }
    }

    /** An interrupt cannot end this wait, because the helpers still use the frame. */
    void awaitHelpers() {
        long start = System.nanoTime();
        while (unfinished.get() > 0 && System.nanoTime() - start < SPIN_NANOS) {
            Thread.onSpinWait();
        }
        leaderSleeps = true;
        boolean interrupted = false;
        while (unfinished.get() > 0) {
            interrupted |= Thread.interrupted();
            LockSupport.park(this);
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
