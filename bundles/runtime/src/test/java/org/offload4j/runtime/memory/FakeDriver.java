package org.offload4j.runtime.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.TreeMap;
import org.offload4j.OutOfDeviceMemoryException;

/** Hands out addresses, adjacent ones too, and checks what comes back. */
final class FakeDriver implements ChunkSource {
    final TreeMap<Long, Chunk> chunks = new TreeMap<>();
    private final long capacity;
    private long next = 1 << 20;

    FakeDriver(long capacity) {
        this.capacity = capacity;
    }

    @Override
    public synchronized void fill(Chunk chunk) {
        long bytes = chunk.bytes();
        assertThat(bytes % 256).isZero();
        if (reserved() + bytes > capacity) {
            throw new OutOfDeviceMemoryException("full");
        }
        chunk.moveTo(next, next + 7);
        next += bytes;
        chunks.put(chunk.address(), chunk);
    }

    @Override
    public synchronized void vacate(Chunk chunk) {
        assertThat(chunks.remove(chunk.address()))
                .as("a chunk that is allocated")
                .isEqualTo(chunk);
    }

    synchronized long reserved() {
        return chunks.values().stream().mapToLong(Chunk::bytes).sum();
    }
}
