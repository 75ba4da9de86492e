package org.offload4j.runtime.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.offload4j.MemoryStats;
import org.offload4j.runtime.concurrent.SpinLock;
import org.offload4j.runtime.concurrent.Stripes;

/**
 * One owner's open allocations on one device: an array for each stripe, so that the cost of one is constant.
 *
 * <p>The peak so far is shared out among the stripes. While each stays within its share there can be no new peak, so
 * they need no common counter.
 */
final class Ledger {
    /** An array, because a linked list stores three references into old objects, and each costs a fence in G1. */
    static final class Page extends SpinLock {
        /** Unused places at each end, so that two threads' arrays share no cache line. */
        private static final int MARGIN = 32;

        private static final int SMALLEST = 4 * MARGIN;

        final Account account;

        private @Nullable Allocation[] open = new Allocation[SMALLEST];
        private int end = MARGIN;
        private long bytes;
        private long share;

        Page(Account account) {
            this.account = account;
        }

        private void add(Allocation allocation) {
            if (end == open.length - MARGIN) {
                open = Arrays.copyOf(open, 2 * open.length);
            }
            allocation.page = this;
            allocation.place = end;
            open[end++] = allocation;
            bytes += allocation.bytes();
        }

        void remove(Allocation allocation) {
            lock();
            try {
                if (allocation.place != --end) {
                    Allocation last = requireNonNull(open[end]);
                    last.place = allocation.place;
                    open[last.place] = last;
                }
                open[end] = null;
                bytes -= allocation.bytes();
                if (end < open.length / 8) {
                    open = Arrays.copyOf(open, open.length / 2);
                }
            } finally {
                unlock();
            }
        }
    }

    private final String owner;
    private final Account account;
    private final AtomicReferenceArray<@Nullable Page> pages = new AtomicReferenceArray<>(Stripes.COUNT);
    private volatile boolean closed;
    private long peakBytes;

    Ledger(String owner, Account account) {
        this.account = account;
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
            page.add(allocation);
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
            for (int place = Page.MARGIN; place < page.end; place++) {
                open.add(requireNonNull(page.open[place]));
            }
        });
        return open;
    }

    synchronized MemoryStats.Owner total() {
        long[] sums = new long[2];
        forEachPage(page -> {
            sums[0] += page.end - Page.MARGIN;
            sums[1] += page.bytes;
        });
        return new MemoryStats.Owner(owner, sums[0], sums[1], Math.max(peakBytes, sums[1]));
    }

    private Page currentPage() {
        int stripe = Stripes.current();
        Page page = pages.get(stripe);
        if (page == null) {
            pages.compareAndSet(stripe, null, new Page(account));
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
