package org.offload4j.runtime.memory;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.offload4j.runtime.concurrent.SpinLock;

/**
 * One stripe's recently freed small blocks: a short stack for each size class. Callers hold its lock. They may guard their
 * own state with that too, so that an allocation takes one lock in all.
 */
public final class BlockCache extends SpinLock {
    private static final int DEPTH = 16;

    private final long capacity;
    private final @Nullable Block[] stacks = new Block[SizeClasses.COUNT * DEPTH];
    private final long[] heights = new long[SizeClasses.COUNT + 8]; // the spare ones keep the next object at a distance
    private long bytes;

    BlockCache(long capacity) {
        this.capacity = capacity;
    }

    @Nullable
    Block poll(int sizeClass) {
        if (heights[sizeClass] == 0) {
            return null;
        }
        Block block = requireNonNull(stacks[sizeClass * DEPTH + (int) --heights[sizeClass]]);
        bytes -= block.size;
        return block;
    }

    /** Keeps a block, if there is room. */
    boolean offer(Block block) {
        int sizeClass = block.sizeClass;
        if (heights[sizeClass] == DEPTH || bytes + block.size > capacity) {
            return false;
        }
        int slot = sizeClass * DEPTH + (int) heights[sizeClass]++;
        // The block often returns to the slot that it left, and storing a reference costs a fence in G1.
        if (stacks[slot] != block) {
            stacks[slot] = block;
        }
        bytes += block.size;
        return true;
    }

    long bytes() {
        return bytes;
    }
}
