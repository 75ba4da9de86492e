package org.offload4j.runtime.memory;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.offload4j.runtime.concurrent.LockRank;

/**
 * Divides chunks into blocks by best fit, and merges free neighbours. Small and large blocks have chunks of their own, so
 * that a few small buffers cannot hold on to a large chunk. It never calls the driver.
 *
 * <p>Each chunk's linked blocks are the truth, and the sets of free blocks are an index. If the Java heap is too full to
 * add to the index, it is rebuilt later. So {@link #give} cannot fail, and no block is lost.
 */
final class BlockHeap {
    private static final Comparator<Block> BY_SIZE = (a, b) -> a.size != b.size
            ? Long.compare(a.size, b.size)
            : a.chunk.serial != b.chunk.serial
                    ? Long.compare(a.chunk.serial, b.chunk.serial)
                    : Long.compare(a.offset, b.offset);

    /** Comes before every real chunk, for searches. */
    private static final Chunk LOWEST = new Chunk(0) {
        @Override
        protected void allocate() {}

        @Override
        protected void free() {}
    };

    /** Copying a gap of up to this size costs less than another copy does. */
    private static final long SMALL_GAP = 32 << 10;

    private final TreeSet<Block> small = new TreeSet<>(BY_SIZE);
    private final TreeSet<Block> large = new TreeSet<>(BY_SIZE);

    /** Each chunk with its first block, which merges never replace. */
    private final Map<Chunk, Block> chunks = new LinkedHashMap<>();

    /** The free blocks that are whole chunks, longest idle first. */
    private final LinkedHashSet<Block> idleChunks = new LinkedHashSet<>();

    @GuardedBy("this")
    private long freeBytes;

    @GuardedBy("this")
    private boolean indexIncomplete;

    synchronized @Nullable Block take(long size, boolean fromSmallChunk) {
        completeIndex();
        Block block = freeBlocks(fromSmallChunk).ceiling(new Block(LOWEST, fromSmallChunk, 0, size));
        if (block != null) {
            Block rest = block.restAfter(size);
            removeFree(block);
            if (rest != null) {
                block.splitOff(rest);
                addFree(rest);
            }
        }
        return block;
    }

    /** Lists a chunk and returns its first bytes. The caller also holds the block after those, if there is one. */
    synchronized Block add(Chunk chunk, long size, boolean forSmallBlocks) {
        Block block = new Block(chunk, forSmallBlocks, 0, chunk.bytes());
        Block rest = block.restAfter(size);
        if (rest != null) {
            block.splitOff(rest);
        }
        chunks.put(chunk, block);
        return block;
    }

    /** Forgets a chunk that has no free block. */
    synchronized void remove(Chunk chunk) {
        chunks.remove(chunk);
    }

    /** Takes a block back, and returns the bytes that are now free. */
    synchronized long give(Block block) {
        if (block.free) {
            throw new IllegalStateException("a block was given back twice");
        }
        Block after = block.after;
        if (after != null && after.free) {
            removeFree(after);
            block.absorb(after);
        }
        Block before = block.before;
        if (before != null && before.free) {
            removeFree(before);
            before.absorb(block);
            addFree(before);
        } else {
            addFree(block);
        }
        return freeBytes;
    }

    /** Takes a block back. If that leaves its chunk idle, this returns true, and the caller must free the chunk. */
    synchronized boolean giveAndEvict(Block block) {
        give(block);
        Block first = requireNonNull(chunks.get(block.chunk));
        boolean idle = first.free && first.isWholeChunk();
        if (idle) {
            removeFree(first);
        }
        return idle;
    }

    /** If more than a number of bytes are free, returns the chunk that has been idle longest, for the caller to free. */
    synchronized @Nullable Chunk evictAbove(long bytes) {
        completeIndex();
        if (freeBytes <= bytes || idleChunks.isEmpty()) {
            return null;
        }
        Block oldest = idleChunks.getFirst();
        removeFree(oldest);
        return oldest.chunk;
    }

    /** Stops offering any block, before every chunk is freed. */
    synchronized void clearIndex() {
        small.clear();
        large.clear();
        idleChunks.clear();
        indexIncomplete = false;
        freeBytes = 0;
    }

    synchronized List<Chunk> chunks() {
        return List.copyOf(chunks.keySet());
    }

    /** Spans that cover every block in use, but for some whose content does not matter. */
    synchronized List<Span> usedSpans(List<Block> ignored) {
        completeIndex();
        Map<Chunk, List<Block>> gaps = Stream.of(small, large, ignored)
                .flatMap(Collection::stream)
                .filter(gap -> gap.size > SMALL_GAP || gap.after == null)
                .sorted(Comparator.comparingLong(gap -> gap.offset))
                .collect(Collectors.groupingBy(gap -> gap.chunk));
        List<Span> spans = new ArrayList<>();
        for (Chunk chunk : chunks.keySet()) {
            long start = 0;
            for (Block gap : gaps.getOrDefault(chunk, List.of())) {
                spans.add(new Span(chunk, start, gap.offset - start));
                start = gap.offset + gap.size;
            }
            spans.add(new Span(chunk, start, chunk.bytes() - start));
        }
        spans.removeIf(span -> span.bytes() <= 0);
        return spans;
    }

    synchronized long freeBytes() {
        return freeBytes;
    }

    @GuardedBy("this")
    private void addFree(Block block) {
        block.free = true;
        freeBytes += block.size;
        try {
            index(block);
        } catch (OutOfMemoryError e) {
            indexIncomplete = true;
        }
    }

    private void index(Block block) {
        freeBlocks(block.inSmallChunk).add(block);
        if (block.isWholeChunk()) {
            idleChunks.add(block);
        }
    }

    @GuardedBy("this")
    private void completeIndex() {
        assert LockRank.BLOCK_HEAP.allows(this);
        if (indexIncomplete) {
            for (Block first : chunks.values()) {
                for (Block block = first; block != null; block = block.after) {
                    if (block.free) {
                        index(block);
                    }
                }
            }
            indexIncomplete = false;
        }
    }

    @GuardedBy("this")
    private void removeFree(Block block) {
        block.free = false;
        freeBytes -= block.size;
        freeBlocks(block.inSmallChunk).remove(block);
        if (block.isWholeChunk()) {
            idleChunks.remove(block);
        }
    }

    private NavigableSet<Block> freeBlocks(boolean inSmallChunks) {
        return inSmallChunks ? small : large;
    }
}
