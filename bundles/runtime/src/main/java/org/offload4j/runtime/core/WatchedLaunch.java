package org.offload4j.runtime.core;

import org.jspecify.annotations.Nullable;
import org.offload4j.KernelFaultException;
import org.offload4j.MemoryKind;
import org.offload4j.OffloadException;
import org.offload4j.spi.DriverQueue;

/** A launch that can fault, with the copies that bring back its fault record and the heap's figures. */
final class WatchedLaunch {
    /** The kernel and up to two copies. */
    static final int OPERATIONS = 3;

    private final Timeline timeline;
    private final String kernel;
    private final Allocation record;
    private final Allocation copy;

    // Set within the submission, and read once its operations have finished.
    private @Nullable HeapMemory heap;
    private long id;
    private long kernelNumber;
    private long lastNumber;

    private volatile @Nullable String fault;

    WatchedLaunch(Timeline timeline, String kernel, Allocation record) {
        this.timeline = timeline;
        this.kernel = kernel;
        this.record = record;
        copy = new Allocation(timeline.slot.memory, MemoryKind.PINNED, FaultRecord.BYTES + HeapTally.BYTES);
    }

    /** Returns the arguments with the context filled in. */
    long[] begin(long[] arguments, boolean usesHeap) {
        kernelNumber = timeline.nextNumber();
        id = timeline.watch.nextId() | (timeline.slot.backend.runtime.settings().assertions() ? 1 : 0);
        long[] all = arguments.clone();
        record.use(timeline);
        all[all.length - 3] = record.address();
        all[all.length - 1] = id;
        if (usesHeap) {
            HeapMemory current = timeline.slot.heap.beginLaunch();
            heap = current;
            current.control.use(timeline);
            current.data.use(timeline);
            all[all.length - 2] = current.control.address();
        }
        return all;
    }

    /** Queues the copies, and leaves the last for the submission to number. */
    void readBack(DriverQueue queue) {
        HeapMemory used = heap;
        if (used != null && used.settings.tracked()) {
            queueCopy(queue, used.control, HeapMemory.TALLY_OFFSET, FaultRecord.BYTES, HeapTally.BYTES);
            timeline.advance();
        }
        queueCopy(queue, record, 0, 0, FaultRecord.BYTES);
        lastNumber = timeline.nextNumber();
        timeline.watch.add(this);
    }

    private void queueCopy(DriverQueue queue, Allocation from, long fromOffset, long toOffset, long bytes) {
        from.use(timeline);
        copy.use(timeline);
        queue.copy(MemoryKind.DEVICE, from.address() + fromOffset, MemoryKind.PINNED, copy.address() + toOffset, bytes);
    }

    /**
     * Lets go of the memory, and returns whether the kernel faulted. This is called once.
     *
     * @param finished whether the copies have been made, which needs the caller to be inside the gate
     */
    boolean settle(boolean finished) {
        HeapMemory used = heap;
        heap = null;
        if (finished) {
            fault = FaultRecord.read(copy.unscoped(), id, timeline.slot.id(), used == null ? null : used.settings)
                    .orElse(null);
        }
        if (used != null) {
            boolean counted = finished && used.settings.tracked();
            timeline.slot.heap.endLaunch(
                    used, counted ? HeapTally.read(copy.unscoped().asSlice(FaultRecord.BYTES)) : HeapTally.NONE);
        }
        try {
            copy.close();
        } catch (OffloadException e) {
            timeline.slot.backend.sweeper.noteFailure(e);
        }
        return fault != null;
    }

    void throwIfFaulted() {
        if (fault != null) {
            throw new KernelFaultException("kernel " + kernel + " " + fault);
        }
    }

    long kernelNumber() {
        return kernelNumber;
    }

    long lastNumber() {
        return lastNumber;
    }
}
