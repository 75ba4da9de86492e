package org.offload4j.runtime.memory;

/** A run of bytes in a chunk. */
public record Span(Chunk chunk, long offset, long bytes) {
    public long address() {
        return chunk.address() + offset;
    }
}
