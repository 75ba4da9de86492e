package org.offload4j.runtime.buffer;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.offload4j.MemoryStats;
import org.offload4j.runtime.concurrent.LockRank;
import org.offload4j.runtime.concurrent.Padded;
import org.offload4j.runtime.concurrent.Stripes;
import org.offload4j.runtime.device.Owner;
import org.offload4j.runtime.memory.Block;
import org.offload4j.runtime.memory.BlockCache;
import org.offload4j.runtime.memory.MemoryPool;

/**
 * One owner's open allocations on one device: an array for each stripe of threads, so that the cost of one is constant.
 *
 * <p>The peak so far is shared out among the stripes. While each stays within its share there can be no new peak, so
 * they need no common counter.
 */
public final class Ledger {
    /**
     * An array, because a linked list stores three references into old objects, and each costs a fence in G1. Its lock is
     * that of the stripe's cache of device memory, so a block moves between the two under one lock.
     */
    static final class Page extends Padded {
        /** Unused places at each end, so that two threads' arrays share no cache line. */
        private static final int MARGIN = 32;

        private static final int SMALLEST = 4 * MARGIN;

        final Owner owner;
        private final MemoryPool pool;
        private final BlockCache cache;
        private @Nullable Allocation[] open = new Allocation[SMALLEST];
        private int end = MARGIN;
        private long bytes;
        private long share;

        Page(Owner owner, MemoryPool pool) {
            this.owner = owner;
            this.pool = pool;
            cache = pool.cache();
        }

        /** Returns true if the cache has taken the block that is offered. This cannot fail. */
        boolean remove(Allocation allocation, @Nullable Block offered) {
            cache.lock();
            try {
                if (allocation.place != --end) {
                    Allocation last = requireNonNull(open[end]);
                    last.place = allocation.place;
                    open[last.place] = last;
                }
                open[end] = null;
                bytes -= allocation.bytes();
                if (end < open.length / 8) {
                    shrink();
                }
                return offered != null && pool.giveTo(cache, offered);
            } finally {
                cache.unlock();
            }
        }

        private void shrink() {
            try {
                open = Arrays.copyOf(open, open.length / 2);
            } catch (OutOfMemoryError ignored) {
                // The larger array will do.
            }
        }
    }

    private final Owner owner;
    private final MemoryPool pool;
    private final AtomicReferenceArray<@Nullable Page> pages = new AtomicReferenceArray<>(Stripes.COUNT);
    private volatile boolean closed;

    @GuardedBy("this")
    private long peakBytes;

    /** The pool is that of device memory. */
    Ledger(Owner owner, MemoryPool pool) {
        this.owner = owner;
        this.pool = pool;
    }

    boolean mayFindCached(long bytes) {
        return pool.isCacheable(bytes);
    }

    /**
     * Adds an allocation. One of device memory that has no block yet gets one from the cache. Returns false if the cache
     * has none, or the ledger is closed.
     */
    boolean add(Allocation allocation) {
        Page page = currentPage();
        boolean overShare;
        page.cache.lock();
        try {
            if (page.end == page.open.length - Page.MARGIN) {
                page.open = Arrays.copyOf(page.open, 2 * page.open.length);
            }
            if (!closed && allocation.block == null) {
                allocation.block = pool.takeFrom(page.cache, allocation.bytes());
            }
            if (allocation.block == null || closed) {
                return false;
            }
            allocation.page = page;
            allocation.place = page.end;
            page.open[page.end++] = allocation;
            page.bytes += allocation.bytes();
            overShare = page.bytes > page.share;
        } finally {
            page.cache.unlock();
        }
        if (overShare) {
            shareOutPeak();
        }
        return true;
    }

    private synchronized void shareOutPeak() {
        assert LockRank.LEDGER.allows(this);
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

    /** Takes no more allocations. */
    public void close() {
        closed = true;
    }

    public List<Allocation> allocations() {
        List<Allocation> open = new ArrayList<>();
        forEachPage(page -> {
            for (int place = Page.MARGIN; place < page.end; place++) {
                open.add(requireNonNull(page.open[place]));
            }
        });
        return open;
    }

    long liveBytes() {
        long[] sum = new long[1];
        forEachPage(page -> sum[0] += page.bytes);
        return sum[0];
    }

    /** Empty if it has never held a buffer. */
    synchronized Optional<MemoryStats.Owner> total() {
        assert LockRank.LEDGER.allows(this);
        long[] sums = new long[2];
        forEachPage(page -> {
            sums[0] += page.end - Page.MARGIN;
            sums[1] += page.bytes;
        });
        long peak = Math.max(peakBytes, sums[1]);
        return peak == 0
                ? Optional.empty()
                : Optional.of(new MemoryStats.Owner(owner.toString(), sums[0], sums[1], peak));
    }

    private Page currentPage() {
        int stripe = Stripes.current();
        Page page = pages.get(stripe);
        if (page == null) {
            pages.compareAndSet(stripe, null, new Page(owner, pool));
            page = requireNonNull(pages.get(stripe));
        }
        return page;
    }

    private void forEachPage(Consumer<Page> action) {
        for (int stripe = 0; stripe < Stripes.COUNT; stripe++) {
            Page page = pages.get(stripe);
            if (page != null) {
                page.cache.lock();
                try {
                    action.accept(page);
                } finally {
                    page.cache.unlock();
                }
            }
        }
    }
}
