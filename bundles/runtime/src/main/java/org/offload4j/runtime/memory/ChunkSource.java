package org.offload4j.runtime.memory;

import org.offload4j.OutOfDeviceMemoryException;

/** All that a pool needs from a device. */
public interface ChunkSource {
    /** Throws {@link OutOfDeviceMemoryException} if there is no room. */
    Chunk allocate(long bytes);

    void free(Chunk chunk);
}
