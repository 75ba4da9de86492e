package org.offload4j.runtime.memory;

import org.offload4j.OutOfDeviceMemoryException;

/** All that a pool needs from a device. A chunk is filled and vacated in turns, and discarded at the end. */
public interface ChunkSource {
    /** Gives a chunk memory from the driver. Throws {@link OutOfDeviceMemoryException} if there is no room. */
    void fill(Chunk chunk);

    /** Gives the driver its memory back. */
    void vacate(Chunk chunk);

    /** Lets go of whatever a chunk keeps between two drivers. */
    default void discard(Chunk chunk) {}
}
