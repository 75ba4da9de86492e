package org.offload4j.runtime.core;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.HeapSettings;
import org.offload4j.HeapStats;
import org.offload4j.OffloadException;

/**
 * A device's heap. It has memory while a program that uses it is loaded.
 *
 * <p>No program keeps the heap's address: each launch is handed the current one. The monitor is held only briefly, since
 * launches and releases take it inside the gate, so memory is prepared first and swapped in afterwards.
 */
final class DeviceHeap {
    private final DeviceSlot slot;
    private HeapSettings settings;
    private @Nullable HeapMemory memory;
    private HeapTally tally = HeapTally.NONE;
    private int programs;
    private int launches;

    /** Keeps two threads from each preparing a heap. It is never taken inside the gate. */
    private final ReentrantLock preparing = new ReentrantLock();

    DeviceHeap(DeviceSlot slot, HeapSettings settings) {
        this.slot = slot;
        this.settings = settings;
    }

    /** For a program that is about to be loaded. Blocks if it is the first. */
    void addUser() {
        lockPreparing();
        try {
            HeapSettings wanted;
            synchronized (this) {
                if (memory != null) {
                    programs++;
                    return;
                }
                wanted = settings;
            }
            HeapMemory prepared = HeapMemory.reserve(slot, wanted);
            synchronized (this) {
                memory = prepared;
                programs++;
            }
        } finally {
            preparing.unlock();
        }
    }

    void removeUser() {
        HeapMemory unused;
        synchronized (this) {
            if (--programs > 0) {
                return;
            }
            unused = requireNonNull(memory);
            memory = null;
        }
        unused.closeExcept(null);
    }

    void reset(HeapSettings wanted) {
        lockPreparing();
        try {
            slot.settleLaunches();
            HeapMemory old;
            synchronized (this) {
                checkIdle();
                old = memory;
                if (old == null) {
                    restart(wanted);
                    return;
                }
                programs++; // so that the old memory stays while it is being replaced
            }
            try {
                replace(old, wanted);
            } finally {
                removeUser();
            }
        } finally {
            preparing.unlock();
        }
    }

    private void replace(HeapMemory old, HeapSettings wanted) {
        HeapMemory fresh = old.emptied(slot, wanted);
        try {
            synchronized (this) {
                checkIdle();
                memory = fresh;
                restart(wanted);
            }
        } catch (OffloadException e) {
            fresh.closeExcept(old);
            throw e;
        }
        old.closeExcept(fresh);
    }

    private void restart(HeapSettings wanted) {
        settings = wanted;
        tally = HeapTally.NONE;
    }

    private void checkIdle() {
        if (launches > 0) {
            throw new OffloadException(
                    ErrorCode.BUSY,
                    "the heap of " + slot.id() + " cannot be reset while a kernel that may use it is unfinished");
        }
    }

    /** For a submission that has noted its use of a program, which therefore still holds the heap. */
    synchronized HeapMemory beginLaunch() {
        launches++;
        return requireNonNull(memory);
    }

    /** Takes in the figures that the heap had after a launch. */
    synchronized void endLaunch(HeapMemory used, HeapTally seen) {
        launches--;
        tally = tally.plus(used.news(seen));
    }

    synchronized HeapStats stats() {
        return tally.toStats(settings, memory != null);
    }

    private void lockPreparing() {
        try {
            if (!preparing.tryLock()) {
                preparing.lockInterruptibly();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new OffloadException(ErrorCode.INTERRUPTED, "interrupted while waiting for the heap", e);
        }
    }
}
