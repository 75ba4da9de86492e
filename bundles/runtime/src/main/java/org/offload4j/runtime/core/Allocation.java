package org.offload4j.runtime.core;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.MemoryKind;
import org.offload4j.OffloadException;
import org.offload4j.runtime.memory.Block;

/** A block while a buffer has it. An empty allocation has no block. */
final class Allocation extends Resource implements Storage {
    // Its place in its owner's ledger, guarded by that page's lock.
    Ledger.@Nullable Page page;

    int place;

    /** The stack that allocated it, if that was asked for. Text, because frames would keep a client's classes alive. */
    @Nullable
    String origin;

    final MemoryKind kind;

    private final DeviceMemory memory;

    private final @Nullable Block block;
    private final long bytes;
    private @Nullable Arena viewArena;
    private volatile boolean keptInPlace;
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

    @Override
    public long address() {
        return block == null ? 0 : block.address();
    }

    @Override
    public Resource resource() {
        return this;
    }

    @Override
    public void keepInPlace() {
        if (!keptInPlace) {
            keptInPlace = true;
        }
    }

    /** Its block, if it has one. */
    List<Block> blocks() {
        return block == null ? List.of() : List.of(block);
    }

    /** Why a reload cannot move it, if it cannot. */
    Optional<String> whyFixed() {
        if (keptInPlace) {
            return Optional.of("its address was handed out, or its owner keeps it in place");
        }
        return kind == MemoryKind.SHARED && memory.viewed.contains(this)
                ? Optional.of("it is shared memory with an open segment")
                : Optional.empty();
    }

    void revoke() {
        markRevoked();
        close();
    }

    /** The host's access for the runtime itself, which keeps the allocation open or in use meanwhile. */
    MemorySegment unscoped() {
        return MemorySegment.ofAddress(block == null ? 0 : block.hostAddress()).reinterpret(bytes);
    }

    /** The host's access for a user. It has an arena of its own, which is closed before the block can be reused. */
    @SuppressWarnings("MustBeClosedChecker")
    synchronized MemorySegment view() {
        if (isClosed()) {
            throw memory.slot.closed("the buffer", isRevoked());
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
        memory.slot.cleanUp(this::retire);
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
