package org.offload4j.openmp.data;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.offload4j.DeviceBuffer;
import org.offload4j.openmp.abi.Descriptor;
import org.offload4j.openmp.abi.Item;

/** The {@code declare target} variables of one image on one device. */
public final class Globals {
    /** The first values of larger variables are not kept, so they count as changed. */
    private static final int LARGEST_WATCHED = 1 << 20;

    @SuppressWarnings("ArrayRecordComponent")
    private record Watched(Block block, byte[] firstValue) {}

    private final MappingTable table;
    private final DeviceMemory memory;
    private final List<Block> blocks = new ArrayList<>();
    private final List<Mapping> mappings = new ArrayList<>();
    private final List<Watched> watched = new ArrayList<>();
    private boolean allWatched = true;

    Globals(MappingTable table, DeviceMemory memory) {
        this.table = table;
        this.memory = memory;
    }

    void add(Descriptor.Global global, DeviceBuffer<byte[]> buffer, boolean unifiedMemory) {
        Block block = memory.adopt(buffer, Block.Use.GLOBAL);
        blocks.add(block);
        if (global.isPointer()) {
            if (unifiedMemory) {
                memory.writePointer(global.target(), block, block.begin);
            }
        } else if (block.bytes() <= LARGEST_WATCHED) {
            watched.add(new Watched(block, valueOf(block)));
        } else {
            allWatched = false;
        }
        long end = global.address() + global.bytes();
        Mapping other = table.overlapping(global.address(), end);
        while (other != null && other.kind != Mapping.Kind.GLOBAL) {
            // Left over from whatever was at this address before the library.
            table.remove(other);
            other = table.overlapping(global.address(), end);
        }
        // The loader may have given two libraries one host variable. The first keeps it.
        if (other == null) {
            Item whole = new Item(global.address(), global.address(), global.bytes(), 0, 0, 0);
            mappings.add(table.add(new Mapping(Mapping.Kind.GLOBAL, whole, block, block.begin, global.address(), 0)));
        }
    }

    /** Whether loading the image afresh would lose something. */
    boolean haveChanged() {
        return !allWatched
                || watched.stream()
                        .anyMatch(variable -> !Arrays.equals(variable.firstValue(), valueOf(variable.block())));
    }

    private byte[] valueOf(Block block) {
        byte[] value = new byte[(int) block.bytes()];
        memory.peek(block, MemorySegment.ofArray(value));
        return value;
    }

    void remove() {
        mappings.forEach(table::remove);
        blocks.forEach(memory::free);
    }
}
