package org.offload4j.runtime.core;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.offload4j.MemoryKind;
import org.offload4j.internal.Failures;
import org.offload4j.runtime.concurrent.Backoff;
import org.offload4j.runtime.memory.Block;
import org.offload4j.runtime.memory.DriverUsage;
import org.offload4j.runtime.memory.MemoryPool;
import org.offload4j.spi.DriverQueue;

/** Copies between a device and the host for a reload, which is alone in the gate and must leave the pools as they are. */
final class DirectCopier implements AutoCloseable {
    private static final long STAGED_PIECE = 4 << 20;

    private final DeviceSlot slot;
    private final MemoryPool pinned;
    private @Nullable DriverQueue queue;
    private @Nullable Block staging;
    private long submitted;

    /** It wakes the device only when there is something to copy. */
    DirectCopier(DeviceSlot slot) {
        this.slot = slot;
        pinned = new MemoryPool(ChunkSources.of(slot, MemoryKind.PINNED), new DriverUsage(), 0);
    }

    void read(MemoryKind kind, long from, MemorySegment to) {
        if (!queue().readNow(from, to)) {
            for (long done = 0; done < to.byteSize(); done += STAGED_PIECE) {
                long bytes = Math.min(STAGED_PIECE, to.byteSize() - done);
                copy(kind, from + done, MemoryKind.PINNED, staging().address(), bytes);
                MemorySegment.copy(stagingMemory(), 0, to, done, bytes);
            }
        }
    }

    void write(MemorySegment from, MemoryKind kind, long to) {
        if (!queue().writeNow(from, to)) {
            for (long done = 0; done < from.byteSize(); done += STAGED_PIECE) {
                long bytes = Math.min(STAGED_PIECE, from.byteSize() - done);
                MemorySegment.copy(from, done, stagingMemory(), 0, bytes);
                copy(MemoryKind.PINNED, staging().address(), kind, to + done, bytes);
            }
        }
    }

    private void copy(MemoryKind fromKind, long from, MemoryKind toKind, long to, long bytes) {
        queue().copy(fromKind, from, toKind, to, bytes);
        await(queue(), ++submitted);
    }

    /** Nothing ends this wait early, because the operation's memory could not be freed. */
    static void await(DriverQueue queue, long operation) {
        Backoff wait = new Backoff();
        while (queue.poll(operation) < operation) {
            wait.pause();
        }
    }

    private DriverQueue queue() {
        if (queue == null) {
            queue = slot.driver().createQueue(false);
        }
        return queue;
    }

    private Block staging() {
        if (staging == null) {
            staging = pinned.grow(STAGED_PIECE);
        }
        return staging;
    }

    private MemorySegment stagingMemory() {
        return MemorySegment.ofAddress(staging().hostAddress()).reinterpret(STAGED_PIECE);
    }

    @Override
    public void close() {
        Failures failures = new Failures();
        if (queue != null) {
            failures.attempt("destroy a queue", queue::destroy);
        }
        pinned.destroy(failures);
        failures.throwIfAny("copying on " + slot.id());
    }
}
