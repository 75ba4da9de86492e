package org.offload4j.runtime.memory;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.offload4j.OffloadException;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.internal.Failures;
import org.offload4j.runtime.concurrent.LockRank;
import org.offload4j.runtime.concurrent.Stripes;
import org.offload4j.spi.DeviceDriver;

/**
 * Caches one kind of memory of one device.
 *
 * <p>Chunks come from the driver in multiples of {@link #CHUNK_BYTES} and go into a {@link BlockHeap}, which has one
 * lock. In front of it each stripe of threads has a {@link BlockCache} for small blocks, so that threads do not meet in
 * the common case. The driver is never called under either lock.
 *
 * <p>Idle memory stays within the limit, except for free parts of chunks that also hold a block in use. The stripes'
 * capacity is set aside from the limit, and the heap gives idle chunks back to stay within the rest. When it cannot,
 * the stripes are emptied and bypassed, since a cached block would keep its whole chunk from the driver.
 */
public final class MemoryPool {
    static final long CHUNK_BYTES = 2 << 20;
    private static final long STRIPE_BYTES = 4 << 20;

    private final LongFunction<Chunk> source;
    private final DriverUsage usage;
    private final BlockHeap heap = new BlockHeap();
    private final AtomicReferenceArray<@Nullable BlockCache> caches = new AtomicReferenceArray<>(Stripes.COUNT);
    private final long stripeLimit;
    private final long heapLimit;
    /** Held from evicting chunks until they are freed, so that a trim does not return with some still on their way. */
    private final Object evicting = new Object();

    private volatile boolean overLimit;

    /** The size of the largest block that is pooled. A larger one has a chunk to itself, which is freed with it. */
    private volatile long threshold = Long.MAX_VALUE;

    /** {@code source} makes a chunk of a size, which has no memory yet. */
    public MemoryPool(LongFunction<Chunk> source, DriverUsage usage, long idleLimit) {
        this.source = source;
        this.usage = usage;
        stripeLimit = Math.min(STRIPE_BYTES, idleLimit / 2 / Stripes.COUNT);
        heapLimit = idleLimit - stripeLimit * Stripes.COUNT;
    }

    /** Sets the largest request that is pooled, and returns whether that is less than before. Blocks in use stay. */
    public boolean poolUpTo(long bytes) {
        long before = threshold;
        threshold = bytes == 0 || bytes > Long.MAX_VALUE / 2 ? bytes : blockSize(bytes);
        return threshold < before;
    }

    /** The calling thread's cache. */
    public BlockCache cache() {
        int stripe = Stripes.current();
        BlockCache cache = caches.get(stripe);
        if (cache == null) {
            caches.compareAndSet(stripe, null, new BlockCache(stripeLimit));
            cache = requireNonNull(caches.get(stripe));
        }
        return cache;
    }

    /** Whether a cache may have a block for a size. */
    public boolean isCacheable(long bytes) {
        return bytes > 0 && bytes <= SizeClasses.LARGEST && bytes <= threshold;
    }

    /** Takes a block from a locked cache. This needs no driver, and may race with {@link #destroy}. */
    public @Nullable Block takeFrom(BlockCache cache, long bytes) {
        return isCacheable(bytes) ? cache.poll(SizeClasses.indexOf(bytes)) : null;
    }

    /** Puts a block in a locked cache if there is room, on the same terms. */
    public boolean giveTo(BlockCache cache, Block block) {
        return !overLimit && block.size <= threshold && block.sizeClass >= 0 && cache.offer(block);
    }

    /** Does {@link #takeFrom} this thread's cache. */
    public @Nullable Block takeCached(long bytes) {
        if (!isCacheable(bytes)) {
            return null;
        }
        BlockCache cache = cache();
        cache.lock();
        try {
            return takeFrom(cache, bytes);
        } finally {
            cache.unlock();
        }
    }

    /** Does {@link #giveTo} this thread's cache, if it has ever allocated. */
    public boolean giveCached(Block block) {
        BlockCache cache = caches.get(Stripes.current());
        if (cache == null || block.sizeClass < 0) {
            return false;
        }
        cache.lock();
        try {
            return giveTo(cache, block);
        } finally {
            cache.unlock();
        }
    }

    /** Takes a block of at least a positive size from idle memory, if there is one. */
    public @Nullable Block reuse(long bytes) {
        if (bytes > threshold) {
            return null;
        }
        if (bytes > SizeClasses.LARGEST) {
            return heap.take(roundUp(bytes, DeviceDriver.ALIGNMENT), false);
        }
        Block cached = takeCached(bytes);
        return cached != null ? cached : heap.take(blockSize(bytes), true);
    }

    /** Takes a block from a new chunk. Throws {@link OutOfDeviceMemoryException} if the driver has no room. */
    public Block grow(long bytes) {
        if (bytes > threshold) {
            return takeExactly(bytes);
        }
        long size = blockSize(bytes);
        return addChunk(roundUp(size, CHUNK_BYTES), size, bytes <= SizeClasses.LARGEST);
    }

    private static long blockSize(long bytes) {
        return bytes <= SizeClasses.LARGEST
                ? SizeClasses.sizeOf(SizeClasses.indexOf(bytes))
                : roundUp(bytes, DeviceDriver.ALIGNMENT);
    }

    private Block takeExactly(long bytes) {
        long size = roundUp(bytes, DeviceDriver.ALIGNMENT);
        return addChunk(size, size, false);
    }

    /** The last resort: takes any free block that fits, or else asks the driver for no more than is needed. */
    public Block squeeze(long bytes) {
        long size = roundUp(bytes, DeviceDriver.ALIGNMENT);
        Block block = heap.take(size, false);
        if (block == null) {
            block = heap.take(size, true);
        }
        return block != null ? block : takeExactly(bytes);
    }

    /** Takes back a block that nothing uses any more. The pool has it even if this throws. */
    public void give(Block block) {
        if (giveCached(block)) {
            return;
        }
        if (block.size > threshold) {
            if (heap.giveAndEvict(block)) {
                remove(block.chunk);
            }
        } else if (heap.give(block) > heapLimit) {
            Failures failures = new Failures();
            shrink(failures);
            failures.throwIfAny("the cache could not shrink");
        } else if (overLimit) {
            overLimit = false;
        }
    }

    /** Gives every idle chunk back to the driver, and returns their size. */
    public long trim(Failures failures) {
        assert LockRank.EVICTION.allows(evicting);
        synchronized (evicting) {
            emptyCaches();
            long freed = evictDownTo(0, failures);
            overLimit = heap.freeBytes() > heapLimit;
            return freed;
        }
    }

    /** Gives every chunk back, in use or not. No call that can reach the driver may be in progress or follow. */
    public void destroy(Failures failures) {
        emptyCaches();
        heap.clearIndex();
        forEach(heap.chunks(), this::remove, failures);
    }

    /** What a reload has to copy. */
    public List<Span> usedSpans(List<Block> ignored) {
        return heap.usedSpans(ignored);
    }

    /** Gives all memory back to the driver, and keeps the chunks and their blocks. Only the caches may be used meanwhile. */
    public void unbind(Failures failures) {
        forEach(heap.chunks(), this::free, failures);
    }

    /** Undoes {@link #unbind} with another driver. The content is undefined. */
    public void rebind() {
        heap.chunks().stream().filter(chunk -> !chunk.backed).forEach(this::allocate);
    }

    public long idleBytes() {
        long bytes = heap.freeBytes();
        for (int stripe = 0; stripe < Stripes.COUNT; stripe++) {
            BlockCache cache = caches.get(stripe);
            if (cache != null) {
                cache.lock();
                bytes += cache.bytes();
                cache.unlock();
            }
        }
        return bytes;
    }

    private void shrink(Failures failures) {
        assert LockRank.EVICTION.allows(evicting);
        synchronized (evicting) {
            evictDownTo(heapLimit, failures);
            if (!overLimit && heap.freeBytes() > heapLimit) {
                overLimit = true;
                emptyCaches();
                evictDownTo(heapLimit, failures);
            }
            overLimit = heap.freeBytes() > heapLimit;
        }
    }

    private long evictDownTo(long bytes, Failures failures) {
        long freed = 0;
        for (Chunk chunk = heap.evictAbove(bytes); chunk != null; chunk = heap.evictAbove(bytes)) {
            freed += chunk.bytes();
            try {
                remove(chunk);
            } catch (OffloadException e) {
                failures.add("free memory", e);
            }
        }
        return freed;
    }

    private void emptyCaches() {
        for (int stripe = 0; stripe < Stripes.COUNT; stripe++) {
            BlockCache cache = caches.get(stripe);
            for (int sizeClass = 0; cache != null && sizeClass < SizeClasses.COUNT; ) {
                cache.lock();
                Block block = cache.poll(sizeClass);
                cache.unlock();
                if (block == null) {
                    sizeClass++;
                } else {
                    heap.give(block);
                }
            }
        }
    }

    /** The heap lists the chunk before the driver is asked, so that memory from the driver is never unlisted. */
    private Block addChunk(long chunkBytes, long blockBytes, boolean forSmallBlocks) {
        Chunk chunk = source.apply(chunkBytes);
        Block block;
        try {
            block = heap.add(chunk, blockBytes, forSmallBlocks);
            allocate(chunk);
        } catch (Throwable e) {
            remove(chunk);
            throw e;
        }
        if (block.after != null) {
            heap.give(block.after);
        }
        return block;
    }

    private void allocate(Chunk chunk) {
        chunk.allocate();
        chunk.backed = true;
        usage.allocated(chunk);
    }

    /** A chunk whose free fails counts as freed all the same: trying again could free it twice. */
    private void free(Chunk chunk) {
        if (chunk.backed) {
            chunk.backed = false;
            usage.freed(chunk);
            chunk.free();
        }
    }

    private void remove(Chunk chunk) {
        try {
            free(chunk);
        } finally {
            heap.remove(chunk);
            chunk.discard();
        }
    }

    private static void forEach(List<Chunk> chunks, Consumer<Chunk> release, Failures failures) {
        for (Chunk chunk : chunks) {
            try {
                release.accept(chunk);
            } catch (OffloadException e) {
                failures.add("free memory", e);
            }
        }
    }

    private static long roundUp(long bytes, long unit) {
        return Math.addExact(bytes, unit - 1) & -unit;
    }
}
