package org.offload4j.runtime.buffer;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.offload4j.MemoryKind;
import org.offload4j.OffloadException;
import org.offload4j.runtime.concurrent.Backoff;
import org.offload4j.runtime.device.BackendGate;
import org.offload4j.runtime.device.DeviceAccess;
import org.offload4j.runtime.queue.Resource;

/** A user's native segment as a buffer's storage. Its arena stays open until this is closed and its work has ended. */
public final class WrappedSegment extends Resource implements Storage {
    /** Guarded by its list's monitor. */
    @Nullable
    ArenaHold hold;

    /** Null once it has been released, so that a stale handle keeps no automatic arena alive. */
    volatile @Nullable MemorySegment segment;

    private final WrappedSegments list;
    private final long address;
    private final long bytes;
    private final boolean readOnly;

    WrappedSegment(WrappedSegments list, MemorySegment segment) {
        this.list = list;
        this.segment = segment;
        address = segment.address();
        bytes = segment.byteSize();
        readOnly = segment.isReadOnly();
    }

    public long bytes() {
        return bytes;
    }

    public boolean isReadOnly() {
        return readOnly;
    }

    @Override
    public DeviceAccess device() {
        return list.device;
    }

    @Override
    public MemoryKind kind() {
        return MemoryKind.SHARED;
    }

    @Override
    public long address() {
        return address;
    }

    @Override
    public Resource resource() {
        return this;
    }

    @Override
    public void keepInPlace() {}

    public MemorySegment view() {
        MemorySegment held = segment;
        if (held == null) {
            throw device().closed("the buffer", false);
        }
        return held;
    }

    /** Does not wait for its work. */
    public void close() {
        if (markClosed()) {
            list.sweeper.run(this);
        }
    }

    /** Blocks until it has been released. An interrupt, a quarantine or a reload that is held up ends the wait. */
    public void awaitRelease() {
        BackendGate gate = device().gate();
        Backoff wait = new Backoff();
        while (segment != null && !Thread.currentThread().isInterrupted() && !gate.hasGivenUpOn(wait)) {
            try {
                gate.awaitResume();
            } catch (OffloadException e) {
                return;
            }
            list.sweeper.trySweep();
            wait.pause();
        }
    }

    @Override
    protected boolean tryRelease() {
        list.release(this);
        return true;
    }
}
