package org.offload4j.runtime.core;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.offload4j.MemoryKind;

/**
 * Looks after one queue's launches that can fault, until a wait has reported what became of them.
 *
 * <p>The queue has one fault record in device memory. After each such launch the record is copied to pinned memory, so
 * a fault belongs to the very launch that caused it, a driver needs to know nothing of faults, and looking never blocks.
 * A queue whose kernels cannot fault pays for none of this.
 */
final class FaultWatch {
    private static final int KEPT_FAULTS = 64;

    /** The low bits of a launch's id, as in device-rtl's context.h. */
    private static final int SEQUENCE_BITS = 24;

    /** A record is never cleared, so epochs start where no leftover in memory is likely to be. */
    private static final AtomicLong EPOCHS =
            new AtomicLong(ThreadLocalRandom.current().nextLong());

    private final Timeline timeline;
    private final Deque<WatchedLaunch> unsettled = new ArrayDeque<>();
    private final Deque<WatchedLaunch> unreported = new ArrayDeque<>();
    private volatile @Nullable Allocation record;
    private boolean closed;
    private long epoch;
    private long sequence;

    FaultWatch(Timeline timeline) {
        this.timeline = timeline;
    }

    /** Gets the memory for a launch, outside the gate, since that can block. */
    WatchedLaunch prepare(String kernel) {
        Allocation known = record;
        if (known == null) {
            Allocation made = new Allocation(timeline.slot.memory, MemoryKind.DEVICE, FaultRecord.BYTES);
            synchronized (this) {
                if (record == null && !closed) {
                    record = made;
                    epoch = EPOCHS.incrementAndGet();
                }
                known = record;
            }
            if (known != made) {
                made.close();
            }
        }
        if (known == null) {
            throw timeline.slot.closed("the queue");
        }
        return new WatchedLaunch(timeline, kernel, known);
    }

    /** Whether a launch may come after a fault that has not been reported, and so must be able to skip itself. */
    boolean isUndecided() {
        if (record == null) {
            return false;
        }
        catchUp();
        synchronized (this) {
            return !unsettled.isEmpty() || !unreported.isEmpty();
        }
    }

    synchronized long nextId() {
        return epoch << SEQUENCE_BITS | ((2 * ++sequence) & ((1 << SEQUENCE_BITS) - 1));
    }

    /** Within the launch's submission, which keeps these in order. */
    synchronized void add(WatchedLaunch launch) {
        settleFinished();
        unsettled.add(launch);
    }

    /** Settles what has finished, without waiting. */
    void catchUp() {
        if (record != null) {
            timeline.pollAll();
            settleInsideGate();
        }
    }

    /** Throws for the first fault up to a finished operation that has not been reported yet. */
    void report(long number) {
        if (record != null) {
            if (isUnsettled(number)) {
                settleInsideGate();
            }
            throwFirst(number);
        }
    }

    private synchronized boolean isUnsettled(long number) {
        return !unsettled.isEmpty() && unsettled.element().lastNumber() <= number;
    }

    private synchronized void throwFirst(long number) {
        if (isUnsettled(number)) {
            throw timeline.slot.removed();
        }
        if (!unreported.isEmpty() && unreported.element().lastNumber() <= number) {
            WatchedLaunch first = unreported.element();
            unreported.removeIf(launch -> launch.lastNumber() <= number);
            epoch = EPOCHS.incrementAndGet();
            first.throwIfFaulted();
        }
    }

    /** When the queue is destroyed, inside the gate or by the teardown. What has not finished by now never will. */
    synchronized void close() {
        closed = true;
        settleFinished();
        unsettled.forEach(launch -> launch.settle(false));
        unsettled.clear();
        Allocation known = record;
        if (known != null) {
            known.close();
        }
    }

    private void settleInsideGate() {
        if (timeline.slot.enterEvenIfLost()) {
            try {
                settleFinished();
            } finally {
                timeline.slot.exit();
            }
        }
    }

    private synchronized void settleFinished() {
        while (!unsettled.isEmpty() && timeline.hasCompleted(unsettled.element().lastNumber())) {
            WatchedLaunch launch = unsettled.remove();
            if (launch.settle(true)) {
                // The first says most, and the latest makes sure that a wait for everything throws.
                if (unreported.size() == KEPT_FAULTS) {
                    unreported.removeLast();
                }
                unreported.add(launch);
            }
        }
    }
}
