package org.offload4j.cuda;

import java.util.OptionalLong;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.spi.Releases;

/**
 * Tells how many of a stream's operations have finished.
 *
 * <p>The stream itself answers for its last operation. An earlier one needs an event, and an event can be recorded only at
 * the stream's end. Events cost the host and the GPU time, so an operation gets its own only if someone has polled for it
 * before the next is queued. Any other counts as finished with the first later one that has an event. A caller who polls
 * for an operation that others follow is likely to do so again, so the next few then get events as well.
 *
 * <p>A timed stream records an event on each side of every operation, and keeps them for its last {@link
 * DeviceQueue#DEPTH}.
 */
final class StreamProgress {
    /** The most operations between two events, so that a full queue has room again long before the GPU runs dry. */
    private static final int SPACING = DeviceQueue.DEPTH / 4;

    private final BoundContext context;
    private final long stream;
    private final boolean timed;

    // By operation, in rings. Zero stands for none.
    private final long[] ends = new long[DeviceQueue.DEPTH];
    private final long[] starts;

    private final EventPool events;
    private long submitted;
    private long finished;
    private long nextStart;

    /** The last operation with an event after it. */
    private long lastRecorded;

    /** The operations up to this one get an event of their own. */
    private long watchedUpTo;

    private long lastPrinting;

    StreamProgress(BoundContext context, long stream, boolean timed) {
        this.context = context;
        this.stream = stream;
        this.timed = timed;
        events = new EventPool(context, timed);
        starts = new long[timed ? DeviceQueue.DEPTH : 0];
    }

    void beforeOperation() {
        if (finished < submitted
                && (timed || submitted <= watchedUpTo || submitted - Math.max(finished, lastRecorded) >= SPACING)) {
            recordEnd();
        }
        if (timed) {
            // One is left over if the last operation failed.
            events.recycle(nextStart);
            nextStart = 0;
            nextStart = events.record(stream);
        }
    }

    void afterOperation() {
        submitted++;
        if (timed) {
            int slot = slot(submitted);
            events.recycle(starts[slot]);
            events.recycle(ends[slot]);
            starts[slot] = nextStart;
            ends[slot] = 0;
            nextStart = 0;
            tryToRecordEnd();
        }
    }

    /** The last operation is a kernel that may print. */
    void notePrinting() {
        lastPrinting = submitted;
    }

    /** An event that comes after an operation, unless that has been seen to finish. */
    OptionalLong endOf(long operation) {
        if (operation <= finished) {
            return OptionalLong.empty();
        }
        if (operation > lastRecorded) {
            recordEnd();
        }
        return OptionalLong.of(ends[slot(firstRecordedFrom(operation))]);
    }

    private long firstRecordedFrom(long operation) {
        long found = operation;
        while (ends[slot(found)] == 0) {
            found++;
        }
        return found;
    }

    private void recordEnd() {
        if (lastRecorded < submitted) {
            ends[slot(submitted)] = events.record(stream);
            lastRecorded = submitted;
        }
    }

    /** For a caller that must not throw, because work is queued. A lost device shows at the next query. */
    private void tryToRecordEnd() {
        try {
            recordEnd();
        } catch (Throwable ignored) {
            // The stream or a later event will answer instead.
        }
    }

    long poll(long wanted) {
        try {
            return advance(wanted);
        } catch (VirtualMachineError e) {
            return finished; // A full Java heap or stack says nothing about the work, and the next poll goes on.
        } catch (Throwable e) {
            // The runtime will take the work for ended and free its memory. A dead stream answers at once.
            context.status(CudaFunction.cuStreamSynchronize, stream);
            throw e;
        }
    }

    private long advance(long wanted) {
        if (wanted > finished) {
            if (lastPrinting > finished && wanted > lastRecorded) {
                // Another library may add to the stream at any time, so only an event is sure to synchronise at once.
                tryToRecordEnd();
            }
            boolean done = wanted > lastRecorded
                    ? finishIfDone(submitted, CudaFunction.cuStreamQuery, CudaFunction.cuStreamSynchronize, stream)
                    : pollEvent(firstRecordedFrom(wanted));
            if (!done) {
                watch(wanted);
            }
        }
        return finished;
    }

    private boolean pollEvent(long operation) {
        return finishIfDone(
                operation, CudaFunction.cuEventQuery, CudaFunction.cuEventSynchronize, ends[slot(operation)]);
    }

    private boolean finishIfDone(long operation, CudaFunction query, CudaFunction synchronize, long handle) {
        int status = context.status(query, handle);
        if (status == Cuda.CUDA_ERROR_NOT_READY) {
            return false;
        } else if (status != 0) {
            throw context.driver.failure(query, status);
        }
        if (lastPrinting > finished) {
            // No query makes the driver print. The work is done, so this does not block, and a failure loses only text.
            context.status(synchronize, handle);
            DeviceOutput.flush();
        }
        finishUpTo(operation);
        return true;
    }

    /** Someone waits for an unfinished operation, and should not also have to wait for work that is queued later. */
    private void watch(long wanted) {
        long behind = submitted - wanted;
        if (behind > 0 && wanted > lastRecorded) {
            tryToRecordEnd();
        }
        if (behind < SPACING) {
            watchedUpTo = Math.max(watchedUpTo, submitted + 2 * behind);
        }
    }

    private void finishUpTo(long operation) {
        while (!timed && finished < Math.min(operation, lastRecorded)) {
            int slot = slot(++finished);
            events.recycle(ends[slot]);
            ends[slot] = 0;
        }
        finished = operation;
    }

    long durationNanos(long operation) {
        return nanos(starts[slot(operation)], ends[slot(operation)]);
    }

    long nanosBetween(long earlier, long later) {
        return nanos(ends[slot(earlier)], ends[slot(later)]);
    }

    private long nanos(long from, long to) {
        if (from == 0 || to == 0) {
            throw new OffloadException(ErrorCode.BACKEND_FAILURE, "the driver failed to record this operation's time");
        }
        return Math.round(1e6 * Float.intBitsToFloat((int) context.get(CudaFunction.cuEventElapsedTime, from, to)));
    }

    void destroyEvents(Releases releases) {
        events.destroy(releases);
    }

    private static int slot(long operation) {
        return (int) (operation % DeviceQueue.DEPTH);
    }
}
