package org.offload4j.runtime.memory;

import org.jspecify.annotations.Nullable;

/** A part of a chunk. Only the heap changes it, and only while no one else holds it. */
public final class Block {
    final Chunk chunk;
    final boolean inSmallChunk;
    final long offset;
    long size;
    boolean free;

    /** The class under which a cache can keep it, or -1. Stored, since working it out is a large part of a free. */
    int sizeClass;

    @Nullable
    Block before;

    @Nullable
    Block after;

    Block(Chunk chunk, boolean inSmallChunk, long offset, long size) {
        this.chunk = chunk;
        this.inSmallChunk = inSmallChunk;
        this.offset = offset;
        resize(size);
    }

    public long address() {
        return chunk.address() + offset;
    }

    public long hostAddress() {
        return chunk.hostAddress() + offset;
    }

    public long size() {
        return size;
    }

    /** The bytes beyond a size as a block, if there are any. Nothing changes until {@link #splitOff}. */
    @Nullable
    Block restAfter(long bytes) {
        return size > bytes ? new Block(chunk, inSmallChunk, offset + bytes, size - bytes) : null;
    }

    void splitOff(Block rest) {
        rest.linkTo(after);
        linkTo(rest);
        resize(size - rest.size);
    }

    void absorb(Block next) {
        resize(size + next.size);
        linkTo(next.after);
        next.free = true;
    }

    private void resize(long bytes) {
        size = bytes;
        sizeClass = inSmallChunk && SizeClasses.isClass(bytes) ? SizeClasses.indexOf(bytes) : -1;
    }

    private void linkTo(@Nullable Block next) {
        after = next;
        if (next != null) {
            next.before = this;
        }
    }

    boolean isWholeChunk() {
        return size == chunk.bytes();
    }
}
