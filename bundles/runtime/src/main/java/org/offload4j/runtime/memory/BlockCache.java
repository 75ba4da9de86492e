package org.offload4j.runtime.memory;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.offload4j.runtime.concurrent.SpinLock;

/** One stripe's recently freed small blocks: a short stack for each size class. */
final class BlockCache extends SpinLock {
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
        lock();
        try {
            if (heights[sizeClass] == 0) {
                return null;
            }
            Block block = requireNonNull(stacks[sizeClass * DEPTH + (int) --heights[sizeClass]]);
            bytes -= block.size;
            return block;
        } finally {
            unlock();
        }
    }

    /** Keeps a block, if there is room. */
    boolean offer(Block block) {
        int sizeClass = SizeClasses.indexOf(block.size);
        lock();
        try {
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
        } finally {
            unlock();
        }
    }

    List<Block> drain() {
        List<Block> drained = new ArrayList<>();
        lock();
        try {
            for (int sizeClass = 0; sizeClass < SizeClasses.COUNT; sizeClass++) {
                while (heights[sizeClass] > 0) {
                    drained.add(requireNonNull(stacks[sizeClass * DEPTH + (int) --heights[sizeClass]]));
                }
            }
            bytes = 0;
            return drained;
        } finally {
            unlock();
        }
    }

    long bytes() {
        lock();
        try {
            return bytes;
        } finally {
            unlock();
        }
    }
}
