package org.offload4j.runtime.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.TreeMap;
import java.util.function.LongFunction;
import org.offload4j.OutOfDeviceMemoryException;

/** Hands out addresses, adjacent ones too, and checks what comes back. */
final class FakeDriver implements LongFunction<Chunk> {
    final TreeMap<Long, Chunk> chunks = new TreeMap<>();
    private final long capacity;
    private long next = 1 << 20;

    FakeDriver(long capacity) {
        this.capacity = capacity;
    }

    @Override
    public Chunk apply(long bytes) {
        assertThat(bytes % 256).isZero();
        return new Chunk(bytes) {
            @Override
            protected void allocate() {
                long address = place(this);
                moveTo(address, address + 7);
            }

            @Override
            protected void free() {
                assertThat(remove(address())).as("a chunk that is allocated").isEqualTo(this);
            }
        };
    }

    private synchronized long place(Chunk chunk) {
        if (reserved() + chunk.bytes() > capacity) {
            throw new OutOfDeviceMemoryException("full");
        }
        chunks.put(next, chunk);
        next += chunk.bytes();
        return next - chunk.bytes();
    }

    private synchronized Chunk remove(long address) {
        return chunks.remove(address);
    }

    synchronized long reserved() {
        return chunks.values().stream().mapToLong(Chunk::bytes).sum();
    }
}
