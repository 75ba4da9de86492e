package org.offload4j.runtime.memory;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.internal.Failures;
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
 * the stripes are emptied and passed by, since a cached block would keep its whole chunk from the driver.
 */
public final class MemoryPool {
    static final long CHUNK_BYTES = 2 << 20;
    private static final long STRIPE_BYTES = 4 << 20;

    private final ChunkSource source;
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

    public MemoryPool(ChunkSource source, DriverUsage usage, long idleLimit) {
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

    /** Takes a block from this thread's cache, if it has one. This never calls the driver, and may race with {@link #destroy}. */
    public @Nullable Block takeCached(long bytes) {
        return bytes > SizeClasses.LARGEST || bytes > threshold ? null : cache().poll(SizeClasses.indexOf(bytes));
    }

    /** Puts a block in this thread's cache, if there is room, on the same terms. */
    public boolean giveCached(Block block) {
        return !overLimit
                && block.size <= threshold
                && SizeClasses.isClass(block.size)
                && block.inSmallChunk
                && cache().offer(block);
    }

    /** Takes a block of at least a positive size from idle memory, if there is one. */
    public @Nullable Block reuse(long bytes) {
        if (bytes > threshold) {
            return null;
        }
        if (bytes > SizeClasses.LARGEST) {
            return heap.take(roundUp(bytes, DeviceDriver.ALIGNMENT), false);
        }
        int sizeClass = SizeClasses.indexOf(bytes);
        Block cached = cache().poll(sizeClass);
        return cached != null ? cached : heap.take(SizeClasses.sizeOf(sizeClass), true);
    }

    /** Takes a block from a new chunk. Throws {@link OutOfDeviceMemoryException} if the driver has no room. */
    public Block grow(long bytes) {
        if (bytes > threshold) {
            return takeExactly(bytes);
        }
        long size = blockSize(bytes);
        return heap.add(newChunk(roundUp(size, CHUNK_BYTES)), size, bytes <= SizeClasses.LARGEST);
    }

    private static long blockSize(long bytes) {
        return bytes <= SizeClasses.LARGEST
                ? SizeClasses.sizeOf(SizeClasses.indexOf(bytes))
                : roundUp(bytes, DeviceDriver.ALIGNMENT);
    }

    private Block takeExactly(long bytes) {
        long size = roundUp(bytes, DeviceDriver.ALIGNMENT);
        return heap.add(newChunk(size), size, false);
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

    /** Takes back a block that nothing uses any more. */
    public void give(Block block) {
        if (giveCached(block)) {
            return;
        }
        if (block.size > threshold) {
            Failures failures = new Failures();
            free(heap.giveAndEvict(block), failures);
            failures.throwIfAny("a buffer could not be freed");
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
        synchronized (evicting) {
            emptyCaches();
            long freed = free(heap.evictDownTo(0), failures);
            overLimit = heap.freeBytes() > heapLimit;
            return freed;
        }
    }

    /** Gives every chunk back, in use or not. No call that can reach the driver may be in progress or follow. */
    public void destroy(Failures failures) {
        emptyCaches();
        free(heap.evictAll(), failures);
    }

    /** What a reload has to copy. */
    public List<Span> usedSpans(List<Block> ignored) {
        return heap.usedSpans(ignored);
    }

    /** Gives all memory back to the driver, and keeps the chunks and their blocks. Only the caches may be used meanwhile. */
    public void vacate(Failures failures) {
        heap.chunks().forEach(chunk -> vacate(chunk, failures));
    }

    /** Undoes {@link #vacate} with another driver. The content is undefined. */
    public void refill() {
        heap.chunks().stream().filter(chunk -> chunk.vacant).forEach(this::fill);
    }

    public long idleBytes() {
        long bytes = heap.freeBytes();
        for (int stripe = 0; stripe < Stripes.COUNT; stripe++) {
            BlockCache cache = caches.get(stripe);
            bytes += cache == null ? 0 : cache.bytes();
        }
        return bytes;
    }

    private void shrink(Failures failures) {
        synchronized (evicting) {
            free(heap.evictDownTo(heapLimit), failures);
            if (!overLimit && heap.freeBytes() > heapLimit) {
                overLimit = true;
                emptyCaches();
                free(heap.evictDownTo(heapLimit), failures);
            }
            overLimit = heap.freeBytes() > heapLimit;
        }
    }

    private BlockCache cache() {
        int stripe = Stripes.current();
        BlockCache cache = caches.get(stripe);
        if (cache == null) {
            caches.compareAndSet(stripe, null, new BlockCache(stripeLimit));
            cache = requireNonNull(caches.get(stripe));
        }
        return cache;
    }

    private void emptyCaches() {
        for (int stripe = 0; stripe < Stripes.COUNT; stripe++) {
            BlockCache cache = caches.get(stripe);
            if (cache != null) {
                cache.drain().forEach(heap::give);
            }
        }
    }

    private Chunk newChunk(long bytes) {
        Chunk chunk = new Chunk(bytes);
        fill(chunk);
        return chunk;
    }

    private void fill(Chunk chunk) {
        source.fill(chunk);
        chunk.vacant = false;
        usage.allocated(chunk);
    }

    /** A chunk whose free fails counts as vacant all the same: trying again could free it twice. */
    private void vacate(Chunk chunk, Failures failures) {
        if (!chunk.vacant) {
            chunk.vacant = true;
            failures.attempt("free memory", () -> source.vacate(chunk));
            usage.freed(chunk);
        }
    }

    private long free(List<Chunk> chunks, Failures failures) {
        long bytes = 0;
        for (Chunk chunk : chunks) {
            vacate(chunk, failures);
            source.discard(chunk);
            bytes += chunk.bytes();
        }
        return bytes;
    }

    private static long roundUp(long bytes, long unit) {
        return Math.addExact(bytes, unit - 1) & -unit;
    }
}
