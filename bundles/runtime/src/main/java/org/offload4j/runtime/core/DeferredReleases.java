package org.offload4j.runtime.core;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** What waits for one timeline to pass a number. While there is any, the sweeper watches that timeline. */
final class DeferredReleases {
    private record Entry(long number, Runnable action) {}

    private final Sweeper sweeper;
    private final Timeline timeline;
    private final PriorityQueue<Entry> entries = new PriorityQueue<>(Comparator.comparingLong(Entry::number));
    private volatile boolean empty = true;

    DeferredReleases(Sweeper sweeper, Timeline timeline) {
        this.sweeper = sweeper;
        this.timeline = timeline;
    }

    boolean isEmpty() {
        return empty;
    }

    synchronized void add(long number, Runnable action) {
        entries.add(new Entry(number, action));
        if (empty) {
            empty = false;
            sweeper.watch(timeline);
        }
    }

    synchronized long firstNumber() {
        Entry first = entries.peek();
        return first == null ? 0 : first.number();
    }

    synchronized List<Runnable> takeUpTo(long number) {
        List<Runnable> due = new ArrayList<>();
        while (!entries.isEmpty() && entries.element().number() <= number) {
            due.add(entries.remove().action());
        }
        if (entries.isEmpty() && !empty) {
            empty = true;
            sweeper.unwatch(timeline);
        }
        return due;
    }
}
