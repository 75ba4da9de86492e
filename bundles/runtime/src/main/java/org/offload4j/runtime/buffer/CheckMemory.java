package org.offload4j.runtime.buffer;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.offload4j.MemoryKind;
import org.offload4j.runtime.queue.Submission;
import org.offload4j.runtime.queue.Timeline;

/** The pinned memory of one launch's check, and the copies between that and a buffer of any kind. */
final class CheckMemory {
    /** The most operations that one read or write takes. */
    static final int OPERATIONS = 2;

    private final Timeline timeline;
    private final Allocation pinned;

    /** Device memory on the way to and from a pinned buffer, since a driver does not copy between two pinned ranges. */
    private final @Nullable Allocation bounce;

    private CheckMemory(Timeline timeline, Allocation pinned, @Nullable Allocation bounce) {
        this.timeline = timeline;
        this.pinned = pinned;
        this.bounce = bounce;
    }

    /** Outside the gate, since this can block. */
    static CheckMemory allocate(DevicePools pools, Timeline timeline, long bytes, long bounceBytes) {
        Allocation pinned = pools.allocate(MemoryKind.PINNED, bytes);
        Allocation bounce = null;
        try {
            bounce = bounceBytes == 0 ? null : pools.allocate(MemoryKind.DEVICE, bounceBytes);
            return new CheckMemory(timeline, pinned, bounce);
        } catch (Throwable e) {
            close(pinned, bounce);
            throw e;
        }
    }

    long bytes() {
        return pinned.bytes();
    }

    /** Inside the gate. */
    MemorySegment slice(long place, long bytes) {
        return pinned.unscoped().asSlice(place, bytes);
    }

    /** Returns false if another thread has closed the buffer. */
    boolean queueRead(Submission submission, Storage from, long offset, long place, long bytes) {
        return queueCopy(submission, from, offset, pinned, place, bytes);
    }

    /** Does nothing if another thread has closed the buffer. */
    void queueWrite(Submission submission, long place, Storage to, long offset, long bytes) {
        queueCopy(submission, pinned, place, to, offset, bytes);
    }

    private boolean queueCopy(
            Submission submission, Storage from, long fromOffset, Storage to, long toOffset, long bytes) {
        if (from.kind() == MemoryKind.PINNED && to.kind() == MemoryKind.PINNED) {
            return queueCopy(submission, from, fromOffset, requireNonNull(bounce), 0, bytes)
                    && queueCopy(submission, bounce, 0, to, toOffset, bytes);
        }
        if (!from.resource().use(timeline) || !to.resource().use(timeline) || from.isClosed() || to.isClosed()) {
            return false;
        }
        submission.copy(from.kind(), from.address() + fromOffset, to.kind(), to.address() + toOffset, bytes);
        return true;
    }

    void close() {
        close(pinned, bounce);
    }

    private static void close(Allocation pinned, @Nullable Allocation bounce) {
        pinned.closeQuietly();
        if (bounce != null) {
            bounce.closeQuietly();
        }
    }
}
