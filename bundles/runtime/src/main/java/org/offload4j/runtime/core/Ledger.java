package org.offload4j.runtime.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.offload4j.MemoryStats;
import org.offload4j.runtime.concurrent.SpinLock;
import org.offload4j.runtime.concurrent.Stripes;

/**
 * One owner's open allocations on one device: a linked list for each stripe, so that the cost of one is constant.
 *
 * <p>The peak so far is shared out among the stripes. While each stays within its share there can be no new peak, so
 * they need no common counter.
 */
final class Ledger {
    static final class Page extends SpinLock {
        private @Nullable Allocation newest;
        private long count;
        private long bytes;
        private long share;

        void remove(Allocation allocation) {
            lock();
            Allocation newer = allocation.newer;
            Allocation older = allocation.older;
            if (older != null) {
                older.newer = newer;
            }
            if (newer != null) {
                newer.older = older;
            } else {
                newest = older;
            }
            allocation.newer = null;
            allocation.older = null;
            count--;
            bytes -= allocation.bytes();
            unlock();
        }
    }

    private final String owner;
    private final AtomicReferenceArray<@Nullable Page> pages = new AtomicReferenceArray<>(Stripes.COUNT);
    private volatile boolean closed;
    private long peakBytes;

    Ledger(String owner) {
        this.owner = owner;
    }

    /** Adds an allocation, unless the ledger is closed. */
    boolean add(Allocation allocation) {
        Page page = currentPage();
        boolean overShare;
        page.lock();
        try {
            if (closed) {
                return false;
            }
            allocation.page = page;
            allocation.older = page.newest;
            if (page.newest != null) {
                page.newest.newer = allocation;
            }
            page.newest = allocation;
            page.count++;
            page.bytes += allocation.bytes();
            overShare = page.bytes > page.share;
        } finally {
            page.unlock();
        }
        if (overShare) {
            shareOutPeak();
        }
        return true;
    }

    private synchronized void shareOutPeak() {
        long[] sums = new long[2];
        forEachPage(page -> {
            page.share = page.bytes;
            sums[0] += page.bytes;
            sums[1]++;
        });
        peakBytes = Math.max(peakBytes, sums[0]);
        long spare = (peakBytes - sums[0]) / sums[1];
        if (spare > 0) {
            forEachPage(page -> page.share += spare);
        }
    }

    /** Takes no more, and returns what is still open. */
    List<Allocation> close() {
        closed = true;
        return open();
    }

    String owner() {
        return owner;
    }

    List<Allocation> open() {
        List<Allocation> open = new ArrayList<>();
        forEachPage(page -> {
            for (Allocation allocation = page.newest; allocation != null; allocation = allocation.older) {
                open.add(allocation);
            }
        });
        return open;
    }

    synchronized MemoryStats.Owner total() {
        long[] sums = new long[2];
        forEachPage(page -> {
            sums[0] += page.count;
            sums[1] += page.bytes;
        });
        return new MemoryStats.Owner(owner, sums[0], sums[1], Math.max(peakBytes, sums[1]));
    }

    private Page currentPage() {
        int stripe = Stripes.current();
        Page page = pages.get(stripe);
        if (page == null) {
            pages.compareAndSet(stripe, null, new Page());
            page = requireNonNull(pages.get(stripe));
        }
        return page;
    }

    private void forEachPage(Consumer<Page> action) {
        for (int stripe = 0; stripe < Stripes.COUNT; stripe++) {
            Page page = pages.get(stripe);
            if (page != null) {
                page.lock();
                try {
                    action.accept(page);
                } finally {
                    page.unlock();
                }
            }
        }
    }
}
