package org.offload4j.cuda;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.OptionalLong;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.spi.Releases;

/**
 * Tells how many of a stream's operations have finished.
 *
 * <p>The stream itself answers for its last operation. An earlier one needs an event, which is recorded just before the
 * next is queued, and only if it has not been seen to finish by then. So a launch and a wait need no event at all. A timed
 * stream records one on each side of every operation, and keeps them for its last {@link DeviceQueue#DEPTH}.
 */
final class StreamProgress {
    private final BoundContext context;
    private final long stream;
    private final boolean timed;

    // By operation, in rings. Zero stands for none.
    private final long[] ends = new long[DeviceQueue.DEPTH];
    private final long[] starts;

    private final List<Long> created = new ArrayList<>();
    private final Deque<Long> idle = new ArrayDeque<>();
    private long submitted;
    private long finished;
    private long nextStart;

    StreamProgress(BoundContext context, long stream, boolean timed) {
        this.context = context;
        this.stream = stream;
        this.timed = timed;
        starts = new long[timed ? DeviceQueue.DEPTH : 0];
    }

    void beforeOperation() {
        if (finished < submitted) {
            recordEnd();
        }
        if (timed) {
            // One is left over if the last operation failed.
            recycle(nextStart);
            nextStart = 0;
            nextStart = record();
        }
    }

    void afterOperation() {
        submitted++;
        if (timed) {
            int slot = slot(submitted);
            recycle(starts[slot]);
            recycle(ends[slot]);
            starts[slot] = nextStart;
            ends[slot] = 0;
            nextStart = 0;
            try {
                recordEnd();
            } catch (OffloadException ignored) {
                // The operation is queued, so this must not throw. A lost device shows at the next poll.
            }
        }
    }

    /** The event after an operation, unless that has been seen to finish. */
    OptionalLong endOf(long operation) {
        if (operation <= finished) {
            return OptionalLong.empty();
        }
        if (operation == submitted) {
            recordEnd();
        }
        return OptionalLong.of(ends[slot(operation)]);
    }

    private void recordEnd() {
        if (ends[slot(submitted)] == 0) {
            ends[slot(submitted)] = record();
        }
    }

    private long record() {
        if (idle.isEmpty()) {
            idle.add(context.get(CudaFunction.cuEventCreate, timed ? 0 : Cuda.CU_EVENT_DISABLE_TIMING));
            created.add(idle.element());
        }
        context.call(CudaFunction.cuEventRecord, idle.element(), stream);
        return idle.remove();
    }

    long poll(long wanted) {
        if (wanted > finished) {
            long event = ends[slot(wanted)];
            CudaFunction query = event == 0 ? CudaFunction.cuStreamQuery : CudaFunction.cuEventQuery;
            int status = context.status(query, event == 0 ? stream : event);
            if (status == 0) {
                finishUpTo(wanted);
            } else if (status != Cuda.CUDA_ERROR_NOT_READY) {
                throw giveUp(query, status);
            }
        }
        return finished;
    }

    /** The runtime will take the work for ended and free its memory, so make sure of that. A dead stream answers at once. */
    private OffloadException giveUp(CudaFunction query, int status) {
        context.status(CudaFunction.cuStreamSynchronize, stream);
        return context.driver.failure(query, status);
    }

    private void finishUpTo(long operation) {
        while (!timed && finished < operation) {
            int slot = slot(++finished);
            recycle(ends[slot]);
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
        created.forEach(event -> releases.attempt(() -> context.release(CudaFunction.cuEventDestroy_v2, event)));
    }

    private void recycle(long event) {
        if (event != 0) {
            idle.add(event);
        }
    }

    private static int slot(long operation) {
        return (int) (operation % DeviceQueue.DEPTH);
    }
}
