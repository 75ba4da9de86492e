package org.offload4j.host;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.offload4j.Grid;

/**
 * Runs a queue's kernels, one at a time, and allocates nothing for it. A kernel is cut into parts, which its leader and
 * the helpers claim in shrinking ranges, so that they finish together however late they come.
 */
final class KernelRunner implements Helpers.Task {
    private static final int PARTS_PER_CORE = 32;
    private static final long SPIN_NANOS = 200_000;

    private final Helpers helpers;
    private final int cores;
    private final AtomicLong unclaimed = new AtomicLong();
    private final AtomicLong unfinished = new AtomicLong();
    private final LaunchFrame frame = new LaunchFrame();

    // A helper reads these two only while it holds a claim. One that is late for a kernel thus joins the next.
    private @Nullable HostKernel sharedKernel;
    private long sharedParts;

    private volatile @Nullable Thread sleepingLeader;
    private volatile @Nullable Throwable failure;

    KernelRunner(Helpers helpers, int cores) {
        this.helpers = helpers;
        this.cores = cores;
    }

    /** Runs a kernel to its end on the calling thread and, if it is worth it, on the helpers. */
    void run(HostKernel kernel, Grid grid, long[] arguments) {
        long parts = cores == 1 ? 1 : Math.min(grid.size(), (long) cores * PARTS_PER_CORE);
        frame.set(grid, parts, arguments);
        long start = System.nanoTime();
        long left = parts;
        if (parts == 1 || kernel.isLikelyShort(grid)) {
            // The first part tests the guess, since other arguments can make the same grid take long.
            frame.lead(kernel, 0, 1);
            left--;
            if (left == 1 || (left > 1 && (System.nanoTime() - start) * parts < 4 * HostKernel.SHORT_NANOS)) {
                frame.lead(kernel, 1, parts);
                left = 0;
            }
        }
        if (left > 0) {
            start += share(kernel, parts, left);
        }
        kernel.observe(grid, System.nanoTime() - start);
    }

    @Override
    public void help() {
        work(false);
    }

    void free() {
        frame.free();
    }

    /** Runs the last parts with the helpers. Returns the time spent on waking them, which is not the kernel's. */
    private long share(HostKernel kernel, long parts, long left) {
        sharedKernel = kernel;
        sharedParts = parts;
        unfinished.set(left);
        long asking = System.nanoTime();
        // The offer comes first, because whoever claims the last part withdraws it.
        helpers.offer(this, left - 1);
        unclaimed.set(left);
        long asked = System.nanoTime();
        work(true);
        awaitHelpers();
        Throwable thrown = failure;
        if (thrown != null) {
            failure = null;
            throw new IllegalStateException("a part of the kernel could not be called", thrown);
        }
        return asked - asking;
    }

    private void work(boolean leading) {
        for (long left = unclaimed.get(); left > 0; left = unclaimed.get()) {
            long count = Math.max(1, left / (4L * cores));
            if (unclaimed.compareAndSet(left, left - count)) {
                runRange(left, count, leading);
            }
        }
    }

    /** Runs the first of the parts that were left. They count as finished whatever happens, or the leader would hang. */
    private void runRange(long left, long count, boolean leading) {
        try {
            if (count == left) {
                helpers.withdraw(this);
            }
            long first = sharedParts - left;
            if (leading) {
                frame.lead(requireNonNull(sharedKernel), first, first + count);
            } else {
                frame.help(requireNonNull(sharedKernel), first, first + count);
            }
        } catch (Throwable e) {
            failure = e;
        }
        if (unfinished.addAndGet(-count) == 0) {
            LockSupport.unpark(sleepingLeader);
        }
    }

    /** An interrupt cannot end this wait, because the helpers still use the frame. */
    private void awaitHelpers() {
        long start = System.nanoTime();
        while (unfinished.get() > 0 && System.nanoTime() - start < SPIN_NANOS) {
            Thread.onSpinWait();
        }
        sleepingLeader = Thread.currentThread();
        boolean interrupted = false;
        while (unfinished.get() > 0) {
            interrupted |= Thread.interrupted();
            LockSupport.park(this);
        }
        sleepingLeader = null;
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
