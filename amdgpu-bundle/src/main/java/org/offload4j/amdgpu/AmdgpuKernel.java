package org.offload4j.amdgpu;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.offload4j.Grid;
import org.offload4j.spi.ArgumentLayout;
import org.offload4j.spi.ArgumentLayout.Place;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.LaunchLimits;

/** A kernel, and how its argument block is written. The caller has to supply the hidden arguments too. */
final class AmdgpuKernel implements DriverKernel {

    /** A packet counts work-items in 32 bits. */
    private static final long MOST_ITEMS = 0xffffffffL;

    /** In the order of {@link #hiddenValues}. The others are zero: the remainders too, since a block divides its grid. */
    private static final List<String> HIDDEN = List.of(
            "hidden_block_count_x",
            "hidden_block_count_y",
            "hidden_block_count_z",
            "hidden_group_size_x",
            "hidden_group_size_y",
            "hidden_group_size_z",
            "hidden_grid_dims",
            "hidden_dynamic_lds_size",
            "hidden_queue_ptr");

    final long object;
    final int staticSharedBytes;
    final int stackBytes;

    /** The length of its argument block. */
    final int words;

    private final LaunchLimits limits;
    private final Place[] explicit;
    private final @Nullable Place[] hidden;

    AmdgpuKernel(
            Gpu gpu, ArgumentLayout layout, long object, int staticSharedBytes, int stackBytes, int dynamicStackBytes) {
        this.object = object;
        this.staticSharedBytes = staticSharedBytes;
        this.stackBytes = layout.dynamicStack() ? Math.max(stackBytes, dynamicStackBytes) : stackBytes;
        int blockSize = Math.min(layout.blockSize(), gpu.blockSize());
        limits = new LaunchLimits(
                blockSize, blockSize, MOST_ITEMS, MOST_ITEMS, MOST_ITEMS, gpu.sharedBytes() - staticSharedBytes);
        words = Math.ceilDiv(layout.bytes(), Long.BYTES);
        explicit = layout.explicit().toArray(Place[]::new);
        hidden = new Place[HIDDEN.size()];
        for (int i = 0; i < hidden.length; i++) {
            hidden[i] = layout.hidden().get(HIDDEN.get(i));
        }
    }

    @Override
    public LaunchLimits limits() {
        return limits;
    }

    @Override
    public boolean takesAggregates() {
        return true;
    }

    /** Sets all of an argument block but the kernel's own arguments. */
    void writeHidden(long[] block, Grid grid, long queue) {
        Arrays.fill(block, 0, words, 0);
        long[] values = hiddenValues(grid, queue);
        for (int i = 0; i < values.length; i++) {
            Place place = hidden[i];
            if (place != null) {
                Words.put(block, place.offset(), place.bytes(), values[i]);
            }
        }
    }

    void writeExplicit(long[] block, long[] arguments) {
        for (int i = 0; i < explicit.length; i++) {
            Place place = explicit[i];
            if (isWord(place)) {
                Words.put(block, place.offset(), place.bytes(), arguments[i]);
            } else {
                MemorySegment.copy(
                        MemorySegment.ofArray(arguments),
                        arguments[i] * Long.BYTES,
                        MemorySegment.ofArray(block),
                        place.offset(),
                        place.bytes());
            }
        }
    }

    /** Any other place is that of a vector or a structure. */
    private static boolean isWord(Place place) {
        int bytes = place.bytes();
        return bytes <= Long.BYTES && ((bytes | place.offset()) & (bytes - 1)) == 0;
    }

    private static long[] hiddenValues(Grid grid, long queue) {

        return new long[] {
            grid.x() / grid.blockX(),
            grid.y() / grid.blockY(),
            grid.z() / grid.blockZ(),
            grid.blockX(),
            grid.blockY(),
            grid.blockZ(),
            Packets.dimensions(grid),
            grid.sharedBytes(),
            queue
        };
    }
}
