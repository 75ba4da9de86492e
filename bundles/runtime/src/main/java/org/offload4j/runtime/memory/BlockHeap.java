package org.offload4j.runtime.memory;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Divides chunks into blocks by best fit, and merges free neighbours. Small and large blocks have chunks of their own, so
 * that a few small buffers cannot hold on to a large chunk. It never calls the driver.
 */
final class BlockHeap {
    private static final Comparator<Block> BY_SIZE = (a, b) -> a.size != b.size
            ? Long.compare(a.size, b.size)
            : a.chunk != b.chunk ? Long.compare(a.chunk.serial, b.chunk.serial) : Long.compare(a.offset, b.offset);
    private static final Chunk LOWEST = new Chunk(0);

    /** Copying a gap of up to this size costs less than another copy does. */
    private static final long SMALL_GAP = 32 << 10;

    private final TreeSet<Block> small = new TreeSet<>(BY_SIZE);
    private final TreeSet<Block> large = new TreeSet<>(BY_SIZE);
    private final Set<Chunk> chunks = new LinkedHashSet<>();
    /** The free blocks that are whole chunks, longest idle first. */
    private final LinkedHashSet<Block> idleChunks = new LinkedHashSet<>();

    private long freeBytes;

    synchronized @Nullable Block take(long size, boolean fromSmallChunk) {
        Block block = freeBlocks(fromSmallChunk).ceiling(new Block(LOWEST, fromSmallChunk, 0, size));
        if (block == null) {
            return null;
        }
        removeFree(block);
        return split(block, size);
    }

    /** Adds a chunk, and takes its first bytes. */
    synchronized Block add(Chunk chunk, long size, boolean forSmallBlocks) {
        chunks.add(chunk);
        return split(new Block(chunk, forSmallBlocks, 0, chunk.bytes()), size);
    }

    /** Takes a block back, and returns the bytes that are now free. */
    synchronized long give(Block block) {
        if (block.free) {
            throw new IllegalStateException("a block was given back twice");
        }
        Block after = block.after;
        if (after != null && after.free) {
            removeFree(after);
            join(block, after);
        }
        Block before = block.before;
        if (before != null && before.free) {
            removeFree(before);
            join(before, block);
            addFree(before);
        } else {
            addFree(block);
        }
        return freeBytes;
    }

    /** Takes a block back, and removes its chunk if that leaves it idle. */
    synchronized List<Chunk> giveAndEvict(Block block) {
        give(block);
        // A chunk that has just become idle is the last of them.
        if (idleChunks.isEmpty() || idleChunks.getLast().chunk != block.chunk) {
            return List.of();
        }
        removeFree(idleChunks.getLast());
        chunks.remove(block.chunk);
        return List.of(block.chunk);
    }

    /** Removes idle chunks until no more than a number of bytes are free, as far as that can be done. */
    synchronized List<Chunk> evictDownTo(long bytes) {
        List<Chunk> evicted = new ArrayList<>();
        while (freeBytes > bytes && !idleChunks.isEmpty()) {
            Block oldest = idleChunks.getFirst();
            removeFree(oldest);
            chunks.remove(oldest.chunk);
            evicted.add(oldest.chunk);
        }
        return evicted;
    }

    /** Removes every chunk, in use or not. */
    synchronized List<Chunk> evictAll() {
        List<Chunk> all = List.copyOf(chunks);
        chunks.clear();
        small.clear();
        large.clear();
        idleChunks.clear();
        freeBytes = 0;
        return all;
    }

    synchronized List<Chunk> chunks() {
        return List.copyOf(chunks);
    }

    /** Spans that cover every block in use, but for some whose content does not matter. */
    synchronized List<Span> usedSpans(List<Block> ignored) {
        Map<Chunk, List<Block>> gaps = Stream.of(small, large, ignored)
                .flatMap(Collection::stream)
                .filter(gap -> gap.size > SMALL_GAP || gap.after == null)
                .sorted(Comparator.comparingLong(gap -> gap.offset))
                .collect(Collectors.groupingBy(gap -> gap.chunk));
        List<Span> spans = new ArrayList<>();
        for (Chunk chunk : chunks) {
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

    private Block split(Block block, long size) {
        if (block.size > size) {
            Block rest = new Block(block.chunk, block.inSmallChunk, block.offset + size, block.size - size);
            link(rest, block.after);
            link(block, rest);
            block.size = size;
            addFree(rest);
        }
        return block;
    }

    private static void join(Block first, Block second) {
        first.size += second.size;
        link(first, second.after);
        second.free = true;
    }

    private static void link(Block first, @Nullable Block second) {
        first.after = second;
        if (second != null) {
            second.before = first;
        }
    }

    private void addFree(Block block) {
        block.free = true;
        freeBytes += block.size;
        freeBlocks(block.inSmallChunk).add(block);
        if (block.isWholeChunk()) {
            idleChunks.add(block);
        }
    }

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
