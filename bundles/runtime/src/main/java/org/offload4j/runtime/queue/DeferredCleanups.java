package org.offload4j.runtime.queue;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.Comparator;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;
import org.offload4j.runtime.concurrent.LockRank;

/** The clean-ups that wait for operations of one queue. While there are any, the sweeper watches that queue. */
final class DeferredCleanups {
    private record Entry(long number, Cleanup cleanup) {}

    private final Sweeper sweeper;
    private final Sweeper.Watched queue;

    @GuardedBy("this")
    private final PriorityQueue<Entry> entries = new PriorityQueue<>(Comparator.comparingLong(Entry::number));

    private volatile boolean empty = true;

    DeferredCleanups(Sweeper sweeper, Sweeper.Watched queue) {
        this.sweeper = sweeper;
        this.queue = queue;
    }

    boolean isEmpty() {
        return empty;
    }

    /** If this throws, the clean-up stays with the caller. */
    synchronized void add(long number, Cleanup cleanup) {
        assert LockRank.DEFERRED_CLEANUPS.allows(this);
        if (empty || !sweeper.isRunning()) {
            sweeper.watch(queue);
            empty = false;
        }
        entries.add(new Entry(number, cleanup));
    }

    synchronized long firstNumber() {
        Entry first = entries.peek();
        return first == null ? 0 : first.number();
    }

    /** Returns the first of a linked list. */
    synchronized @Nullable Cleanup takeUpTo(long number) {
        Cleanup first = null;
        Cleanup last = null;
        while (!entries.isEmpty() && entries.element().number() <= number) {
            Cleanup due = entries.remove().cleanup();
            if (last == null) {
                first = due;
            } else {
                last.next = due;
            }
            last = due;
        }
        if (entries.isEmpty()) {
            empty = true;
            sweeper.unwatch(queue);
        }
        return first;
    }
}
