package org.offload4j.runtime.buffer;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.offload4j.MemoryKind;
import org.offload4j.internal.Failures;
import org.offload4j.runtime.concurrent.Backoff;
import org.offload4j.runtime.device.DeviceAccess;
import org.offload4j.runtime.device.Errors;
import org.offload4j.runtime.memory.Block;
import org.offload4j.runtime.memory.DriverUsage;
import org.offload4j.runtime.memory.MemoryPool;
import org.offload4j.runtime.queue.Poller;
import org.offload4j.spi.DriverQueue;

/** Copies between a device and the host for a reload, which is alone in the gate and must leave the pools as they are. */
public final class DirectCopier implements AutoCloseable {
    private static final long STAGED_PIECE = 4 << 20;

    private final DeviceAccess device;
    private final MemoryPool pinned;
    private final Poller poller;
    private @Nullable DriverQueue queue;
    private @Nullable Block staging;
    private long submitted;

    /** It initialises the device only when there is something to copy. */
    public DirectCopier(DeviceAccess device) {
        this.device = device;
        pinned = new MemoryPool(Chunks.of(device, MemoryKind.PINNED), new DriverUsage(), 0);
        poller = new Poller(device);
    }

    public void read(MemoryKind kind, long from, MemorySegment to) {
        if (!device.call(_ -> queue().readNow(from, to))) {
            for (long done = 0; done < to.byteSize(); done += STAGED_PIECE) {
                long bytes = Math.min(STAGED_PIECE, to.byteSize() - done);
                copy(kind, from + done, MemoryKind.PINNED, staging().address(), bytes);
                MemorySegment.copy(stagingMemory(), 0, to, done, bytes);
            }
        }
    }

    public void write(MemorySegment from, MemoryKind kind, long to) {
        if (!device.call(_ -> queue().writeNow(from, to))) {
            for (long done = 0; done < from.byteSize(); done += STAGED_PIECE) {
                long bytes = Math.min(STAGED_PIECE, from.byteSize() - done);
                MemorySegment.copy(from, done, stagingMemory(), 0, bytes);
                copy(MemoryKind.PINNED, staging().address(), kind, to + done, bytes);
            }
        }
    }

    private void copy(MemoryKind fromKind, long from, MemoryKind toKind, long to, long bytes) {
        device.run(_ -> queue().copy(fromKind, from, toKind, to, bytes));
        poller.await(queue(), ++submitted);
    }

    private DriverQueue queue() {
        if (queue == null) {
            queue = device.call(driver -> driver.createQueue(false));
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

    /** No teardown knows of this queue and memory, so this waits for the Java heap to have room. */
    @Override
    public void close() {
        while (true) {
            try {
                release();
                return;
            } catch (OutOfMemoryError e) {
                Backoff.awaitMemory();
            }
        }
    }

    private void release() {
        Failures failures = new Failures();
        DriverQueue made = queue;
        if (made != null) {
            Errors.attempt(
                    failures,
                    "destroy a queue",
                    () -> device.release(_ -> {
                        queue = null;
                        made.destroy();
                    }));
        }
        pinned.destroy(failures);
        failures.throwIfAny("copying on " + device.id());
    }
}
