package org.offload4j.amdgpu;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.OffloadException;
import org.offload4j.spi.ArgumentLayout;
import org.offload4j.spi.ArgumentLayout.Place;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.LaunchLimits;

/** A kernel, and how its argument block is written. The caller has to supply the hidden arguments too. */
final class AmdgpuKernel implements DriverKernel {

    /** A packet counts work-items in 32 bits. */
    private static final long MOST_ITEMS = 0xffffffffL;

    private static final String OUR_PREFIX = "offload__kernel_";

    /** The hidden argument that device-rtl's printf takes its buffer from. The compiler lists it only if it may be read. */
    private static final String PRINT_BUFFER = "hidden_hostcall_buffer";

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
            "hidden_queue_ptr",
            PRINT_BUFFER);

    final long object;
    final int staticSharedBytes;
    final int stackBytes;

    /** Whether it takes a {@link PrintBuffer}. Another compiler's kernel would expect ROCm's own kind of buffer there. */
    final boolean prints;

    /** The length of its argument block. */
    final int words;

    private final LaunchLimits limits;
    private final Place[] explicit;
    private final @Nullable Place[] hidden;

    AmdgpuKernel(
            Gpu gpu,
            String symbol,
            ArgumentLayout layout,
            long object,
            int staticSharedBytes,
            int stackBytes,
            int dynamicStackBytes) {
        this.object = object;
        this.staticSharedBytes = staticSharedBytes;
        this.stackBytes = layout.dynamicStack() ? Math.max(stackBytes, dynamicStackBytes) : stackBytes;
        checkStack(gpu, symbol, stackBytes, "");
        checkStack(gpu, symbol, this.stackBytes, "; lower the setting stack.size");
        prints = symbol.startsWith(OUR_PREFIX) && layout.hidden().containsKey(PRINT_BUFFER);
        int blockSize = Math.min(layout.blockSize(), gpu.blockSize());
        limits = new LaunchLimits(
                blockSize,
                blockSize,
                MOST_ITEMS,
                Math.min(MOST_ITEMS, gpu.blockIdsYZ()),
                MOST_ITEMS,
                gpu.sharedBytes() - staticSharedBytes);
        words = Math.ceilDiv(layout.bytes(), Long.BYTES);
        explicit = layout.explicit().toArray(Place[]::new);
        hidden = new Place[HIDDEN.size()];
        for (int i = 0; i < hidden.length; i++) {
            hidden[i] = layout.hidden().get(HIDDEN.get(i));
        }
    }

    /** The runtime would find out only at the launch, and then end the hardware queue. */
    private static void checkStack(Gpu gpu, String symbol, int bytes, String advice) {
        if (Integer.compareUnsigned(bytes, gpu.stackBytes()) > 0) {
            throw new OffloadException(
                    ErrorCode.UNSUPPORTED,
                    "kernel %s needs a stack of %d bytes for each work-item, and the HSA runtime allows %d on this GPU%s"
                            .formatted(
                                    symbol.replace(OUR_PREFIX, ""),
                                    Integer.toUnsignedLong(bytes),
                                    gpu.stackBytes(),
                                    advice));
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
    void writeHidden(long[] block, Grid grid, long queue, long printBuffer) {
        Arrays.fill(block, 0, words, 0);
        long[] values = hiddenValues(grid, queue, printBuffer);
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

    private static long[] hiddenValues(Grid grid, long queue, long printBuffer) {
        return new long[] {
            grid.x() / grid.blockX(),
            grid.y() / grid.blockY(),
            grid.z() / grid.blockZ(),
            grid.blockX(),
            grid.blockY(),
            grid.blockZ(),
            Packets.dimensions(grid),
            grid.sharedBytes(),
            queue,
            printBuffer
        };
    }
}
