package org.offload4j.runtime.core;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.MemoryKind;
import org.offload4j.OffloadException;
import org.offload4j.runtime.memory.Block;

/** A block while a buffer has it. An empty allocation has no block. */
final class Allocation extends Resource {
    // Its place in its owner's ledger, guarded by that page's lock.
    Ledger.@Nullable Page page;

    @Nullable
    Allocation newer;

    @Nullable
    Allocation older;

    private final DeviceMemory memory;
    private final MemoryKind kind;
    private final @Nullable Block block;
    private final long bytes;
    private @Nullable Arena viewArena;
    /** Passed from thread to thread with the duty to release. */
    private boolean pending;

    Allocation(DeviceMemory memory, MemoryKind kind, long bytes) {
        this.memory = memory;
        this.kind = kind;
        this.bytes = bytes;
        block = bytes == 0 ? null : memory.take(kind, bytes);
    }

    long bytes() {
        return bytes;
    }

    long address() {
        return block == null ? 0 : block.address();
    }

    /** The host's access for the runtime itself, which keeps the allocation open or in use meanwhile. */
    MemorySegment unscoped() {
        return MemorySegment.ofAddress(block == null ? 0 : block.hostAddress()).reinterpret(bytes);
    }

    /** The host's access for a user. It has an arena of its own, which is closed before the block can be reused. */
    @SuppressWarnings("MustBeClosedChecker")
    synchronized MemorySegment view() {
        if (isClosed()) {
            throw memory.slot.closed("the buffer");
        }
        if (viewArena == null) {
            viewArena = Arena.ofShared();
            memory.viewed.add(this);
        }
        return unscoped().reinterpret(viewArena, null);
    }

    /** Returns false if a native call is using the view. */
    synchronized boolean closeView() {
        if (viewArena != null) {
            try {
                viewArena.close();
            } catch (IllegalStateException inUse) {
                return false;
            }
            viewArena = null;
            memory.viewed.remove(this);
        }
        return true;
    }

    void close() {
        if (!(kind == MemoryKind.DEVICE ? markClosed() : markClosedWithView())) {
            return;
        }
        if (page != null) {
            page.remove(this);
        }
        if (block != null && isUnused() && memory.pool(kind).giveCached(block)) {
            return;
        }
        // Behind a closed gate the teardown frees whole chunks, so this free goes no further.
        if (memory.slot.tryEnter()) {
            try {
                retire();
            } finally {
                memory.slot.exit();
            }
        }
    }

    private synchronized boolean markClosedWithView() {
        if (!closeView()) {
            throw new OffloadException(ErrorCode.BUSY, "the buffer's segment is in use by a native call or by I/O");
        }
        return markClosed();
    }

    @Override
    void onDeferred() {
        pending = true;
        memory.pending.add(this);
    }

    @Override
    void release() {
        try {
            if (block != null) {
                memory.pool(kind).give(block);
            }
        } finally {
            if (pending) {
                memory.pending.remove(this);
            }
        }
    }
}
