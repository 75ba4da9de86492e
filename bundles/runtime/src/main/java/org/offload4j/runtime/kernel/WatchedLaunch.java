package org.offload4j.runtime.kernel;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.offload4j.MemoryKind;
import org.offload4j.runtime.buffer.Allocation;
import org.offload4j.runtime.queue.Submission;
import org.offload4j.runtime.queue.Timeline;

/** A launch that can fault, with the copies that bring back its fault record and the heap's counts. */
public final class WatchedLaunch {
    /** The most copies that follow the kernel. */
    static final int COPIES = 2;

    private final Timeline timeline;
    private final DeviceHeap heap;
    private final String kernel;
    private final LoadedProgram program;
    private final Allocation record;
    private final Allocation copy;

    // Set within the submission, and read once its last operation has finished.
    private @Nullable HeapMemory heapMemory;
    private long id;
    private long kernelNumber;
    private long lastKernelNumber;
    private boolean readBack;

    /** The largest long until the submission has ended, however it ends. */
    private volatile long lastNumber = Long.MAX_VALUE;

    private volatile @Nullable FaultRecord fault;

    /** It takes over {@code copy}, which is pinned memory for a fault record and the heap's counts. */
    WatchedLaunch(
            Timeline timeline,
            DeviceHeap heap,
            String kernel,
            LoadedProgram program,
            Allocation record,
            Allocation copy) {
        this.timeline = timeline;
        this.heap = heap;
        this.kernel = kernel;
        this.program = program;
        this.record = record;
        this.copy = copy;
    }

    /** Returns the arguments with their last three filled in: the fault record, the heap and the launch's id. */
    long[] withContext(long[] arguments, long launchId, boolean usesHeap) {
        id = launchId;
        long[] all = arguments.clone();
        record.use(timeline);
        all[all.length - 3] = record.address();
        all[all.length - 1] = id;
        if (usesHeap) {
            HeapMemory current = heap.beginLaunch();
            heapMemory = current;
            current.control.use(timeline);
            current.data.use(timeline);
            all[all.length - 2] = current.control.address();
        }
        return all;
    }

    /** A kernel in Java can take several launches. */
    void noteKernel(long number) {
        kernelNumber = kernelNumber == 0 ? number : kernelNumber;
        lastKernelNumber = number;
    }

    /** Queues the copies. If this throws, the kernel still runs, and what became of it stays unknown. */
    void readBack(Submission submission, boolean kernelHasEnded) {
        if (heapMemory != null && heapMemory.settings.tracked()) {
            queueCopy(submission, heapMemory.control, HeapMemory.COUNTS_OFFSET, FaultRecord.BYTES, HeapCounts.BYTES);
            queueCopy(submission, record, 0, 0, FaultRecord.BYTES);
        } else if (!kernelHasEnded
                || !submission.readNow(record.address(), copy.unscoped().asSlice(0, FaultRecord.BYTES))) {
            queueCopy(submission, record, 0, 0, FaultRecord.BYTES);
        }
        readBack = true;
    }

    private void queueCopy(Submission submission, Allocation from, long fromOffset, long toOffset, long bytes) {
        from.use(timeline);
        copy.use(timeline);
        submission.copy(
                MemoryKind.DEVICE, from.address() + fromOffset, MemoryKind.PINNED, copy.address() + toOffset, bytes);
    }

    void endSubmission() {
        lastNumber = timeline.lastNumber();
    }

    /** For the submitting thread. */
    void settleIfNeverQueued() {
        if (kernelNumber == 0) {
            settle();
        }
    }

    /** Reads what the copies have brought, and returns whether the kernel faulted. Inside the gate, when they have ended. */
    boolean read() {
        if (readBack) {
            HeapMemory used = heapMemory;
            MemorySegment copied = copy.unscoped();
            fault = FaultRecord.read(copied, id, record.device().id(), used == null ? null : used.settings)
                    .orElse(null);
            if (used != null && used.settings.tracked()) {
                heap.count(used, HeapCounts.read(copied.asSlice(FaultRecord.BYTES)));
            }
        }
        return fault != null;
    }

    /** Lets go of the heap and the pinned memory, once the kernel is known not to be running. Further calls do nothing. */
    void settle() {
        boolean heldHeap;
        synchronized (this) {
            heldHeap = heapMemory != null;
            heapMemory = null;
        }
        if (heldHeap) {
            heap.endLaunch();
        }
        copy.closeQuietly();
    }

    public void throwIfFaulted() {
        FaultRecord known = fault;
        if (known != null) {
            throw known.toException(kernel, program.exceptionLoader());
        }
    }

    public long kernelNumber() {
        return kernelNumber;
    }

    public long lastKernelNumber() {
        return lastKernelNumber;
    }

    public long lastNumber() {
        return lastNumber;
    }
}
