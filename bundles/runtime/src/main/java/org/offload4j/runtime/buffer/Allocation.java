package org.offload4j.runtime.buffer;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.MemoryKind;
import org.offload4j.OffloadException;
import org.offload4j.runtime.concurrent.LockRank;
import org.offload4j.runtime.device.DeviceAccess;
import org.offload4j.runtime.device.Errors;
import org.offload4j.runtime.device.Obstacle;
import org.offload4j.runtime.memory.Block;
import org.offload4j.runtime.queue.Resource;

/** A block of a pool, from when a buffer takes it until the pool has it back. An empty allocation has no block. */
public final class Allocation extends Resource implements Storage, AutoCloseable {
    // Its place in its owner's ledger, guarded by that page's lock. The runtime's own allocations have no owner.
    Ledger.@Nullable Page page;
    int place;

    /** Set before the allocation is shared. This object is made first, so that no block is ever without one. */
    @Nullable
    Block block;

    /** The stack that allocated it, if that was asked for. Text, because frames would keep a client's classes alive. */
    @Nullable
    String origin;

    private final DevicePools pools;
    private final MemoryKind kind;
    private final long bytes;

    /** The length of the guard zone on each side, in {@link GuardZones#UNIT}s. A byte makes this object no larger. */
    private final byte guardUnits;

    private volatile boolean keptInPlace;
    private volatile boolean viewed;

    // These two belong to the holder of its clean-up.
    private boolean pending;
    private boolean released;

    Allocation(DevicePools pools, MemoryKind kind, long bytes, boolean guarded) {
        this.pools = pools;
        this.kind = kind;
        this.bytes = bytes;
        guardUnits = guarded ? (byte) GuardZones.unitsFor(bytes) : 0;
    }

    public long bytes() {
        return bytes;
    }

    /** Whether it was made in checked mode, and so has guard zones. */
    public boolean isGuarded() {
        return guardUnits != 0;
    }

    private long guardBytes() {
        return guardUnits * GuardZones.UNIT;
    }

    /** What it needs of the pool. */
    long blockBytes() {
        return bytes + 2 * guardBytes();
    }

    public Optional<String> origin() {
        return Optional.ofNullable(origin);
    }

    @Override
    public DeviceAccess device() {
        return pools.device;
    }

    @Override
    public MemoryKind kind() {
        return kind;
    }

    @Override
    public long address() {
        return block == null ? 0 : block.address() + guardBytes();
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

    boolean isKeptInPlace() {
        return keptInPlace;
    }

    /** Whether Java or a native library has been able to write it, unseen by any queue. */
    boolean isHandedOut() {
        return keptInPlace || viewed;
    }

    /** Why a reload cannot move it, if it cannot. */
    Optional<Obstacle> obstacle() {
        boolean fixed = keptInPlace && !isClosed();
        if (page == null || !(fixed || (kind == MemoryKind.SHARED && pools.views.containsKey(this)))) {
            return Optional.empty();
        }
        String reason = fixed
                ? "its address was handed out, or its owner keeps it in place"
                : "it is shared memory with an open segment";
        return Optional.of(new Obstacle(page.owner.toString(), device().id(), "a buffer", bytes, reason, this::revoke));
    }

    private void revoke() {
        markRevoked();
        close();
    }

    /** The host's access for the runtime itself, which keeps the allocation open or in use meanwhile. */
    public MemorySegment unscoped() {
        return MemorySegment.ofAddress(block == null ? 0 : block.hostAddress() + guardBytes())
                .reinterpret(bytes);
    }

    /** The host's access for a user. It has an arena of its own, which is closed before the block can be reused. */
    @SuppressWarnings("MustBeClosedChecker")
    public synchronized MemorySegment view() {
        assert LockRank.ALLOCATION.allows(this);
        if (isClosed()) {
            throw device().closed("the buffer", isRevoked());
        }
        viewed = true;
        return unscoped().reinterpret(pools.views.computeIfAbsent(this, _ -> Arena.ofShared()), null);
    }

    /** Copies from pinned memory, inside the gate. A close takes this monitor too, so the block stays meanwhile. */
    synchronized void read(long offset, MemorySegment to) {
        assert LockRank.ALLOCATION.allows(this);
        if (isClosed()) {
            throw device().closed("the owner of this download", false);
        }
        try {
            to.copyFrom(unscoped().asSlice(offset, to.byteSize()));
        } catch (IllegalStateException e) {
            throw Errors.closedArena();
        }
    }

    /** Fills pinned memory, inside the gate. Returns false if its owner has closed it meanwhile. */
    synchronized boolean fill(byte value) {
        assert LockRank.ALLOCATION.allows(this);
        if (isClosed()) {
            return false;
        }
        unscoped().fill(value);
        return true;
    }

    /** Returns false if a native call or I/O is using the view. */
    synchronized boolean closeView() {
        assert LockRank.ALLOCATION.allows(this);
        Arena arena = pools.views.get(this);
        if (arena != null) {
            try {
                arena.close();
            } catch (IllegalStateException inUse) {
                return false;
            }
            pools.views.remove(this);
        }
        return true;
    }

    /** Throws, and leaves it open, if its segment is in use. */
    @Override
    public void close() {
        if (kind == MemoryKind.DEVICE ? markClosed() : markClosedWithView()) {
            giveBack(isPlainlyUnused());
        }
    }

    /** For the runtime's own memory, whose release has no caller to throw to. */
    public void closeQuietly() {
        try {
            close();
        } catch (OffloadException e) {
            pools.sweeper.noteFailure(e);
        }
    }

    /** For an owner that is closing, and so cannot try again. A segment in use keeps the block until that use ends. */
    public void reclaim() {
        boolean closing;
        boolean viewClosed;
        synchronized (this) {
            viewClosed = closeView();
            closing = markClosed();
        }
        if (closing) {
            giveBack(viewClosed && isPlainlyUnused());
        }
    }

    private synchronized boolean markClosedWithView() {
        if (!closeView()) {
            throw new OffloadException(ErrorCode.BUSY, "the buffer's segment is in use by a native call or by I/O");
        }
        return markClosed();
    }

    private void giveBack(boolean unused) {
        if (block == null || (page != null && page.remove(this, unused && kind == MemoryKind.DEVICE ? block : null))) {
            return;
        }
        if (!unused || !pools.pool(kind).giveCached(block)) {
            pools.sweeper.run(this);
        }
    }

    @Override
    protected void onDeferred() {
        pending = true;
        pools.pending.add(this);
    }

    @Override
    protected boolean tryRelease() {
        if (kind != MemoryKind.DEVICE && !closeView()) {
            onDeferred();
            return false;
        }
        try {
            if (!released) {
                released = true;
                pools.pool(kind).give(requireNonNull(block));
            }
        } finally {
            if (pending) {
                pools.pending.remove(this);
            }
        }
        return true;
    }
}
