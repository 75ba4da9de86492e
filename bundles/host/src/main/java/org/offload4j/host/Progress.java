package org.offload4j.host;

import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** How many of a queue's operations have ended, and who is to be told when. Any thread may use it. */
final class Progress {
    /** The id orders the watches of one operation, and makes a thread's repeated request the same watch. */
    private record Watch(long operation, long id, Runnable action) implements Comparable<Watch> {
        @Override
        public int compareTo(Watch other) {
            return operation == other.operation ? Long.compare(id, other.id) : Long.compare(operation, other.operation);
        }
    }

    // The monitor guards these two.
    private final NavigableSet<Watch> watches = new TreeSet<>();
    private long lastId;

    private volatile long firstWatched = Long.MAX_VALUE;
    private volatile long firstSkipped = Long.MAX_VALUE;
    private volatile long ended;

    /** How many operations have run or been skipped. */
    long ended() {
        return ended;
    }

    /** How many operations have run. */
    long completed() {
        return Math.min(ended, firstSkipped - 1);
    }

    boolean wasSkipped(long operation) {
        return operation >= firstSkipped;
    }

    /** Notes that the next operation will not run, nor any after it. Only the queue's worker calls this. */
    void skipTheRest() {
        firstSkipped = Math.min(firstSkipped, ended + 1);
    }

    /** Only the queue's worker calls this. It neither allocates nor throws. */
    void advanceTo(long operation) {
        ended = operation;
        tellWatchers();
    }

    void wake(Thread waiter, long operation) {
        add(new Watch(operation, waiter.threadId(), () -> LockSupport.unpark(waiter)));
    }

    /** Runs an action, which must not block, once an operation has ended. */
    void after(long operation, Runnable action) {
        add(new Watch(operation, newId(), action));
    }

    /** Threads' ids are positive. */
    private synchronized long newId() {
        return --lastId;
    }

    private void add(Watch watch) {
        synchronized (this) {
            watches.add(watch);
            firstWatched = watches.first().operation;
        }
        tellWatchers();
    }

    private void tellWatchers() {
        while (firstWatched <= ended) {
            Watch due = takeDue();
            try {
                if (due != null) {
                    due.action.run();
                }
            } catch (Throwable notWoken) {
                // Only the unparking of a virtual thread can fail. The runtime's waiters also poll, so it is merely
                // late.
            }
        }
    }

    private synchronized @Nullable Watch takeDue() {
        if (firstWatched > ended) {
            return null;
        }
        // TreeSet.pollFirst would allocate.
        Watch due = watches.first();
        watches.remove(due);
        firstWatched = watches.isEmpty() ? Long.MAX_VALUE : watches.first().operation;
        return due;
    }
}
