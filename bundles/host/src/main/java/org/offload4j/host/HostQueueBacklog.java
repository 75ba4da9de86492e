package org.offload4j.host;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceQueue;

/** The workers' end of a queue: a chain of operations, which one worker at a time runs in order. */
final class HostQueueBacklog extends Workers.Job {
    private final Workers workers;
    private final Progress progress;
    /** The start and end of each recent operation, or empty if the queue is not timed. */
    private final long[] times;

    /** 1 while it has a worker or stands in line for one. An AtomicBoolean would allocate when it is first used. */
    private final AtomicInteger scheduled = new AtomicInteger();

    private Operation lastEnded;

    /** The first operation to run is the one that comes to follow {@code start}. */
    HostQueueBacklog(Workers workers, Progress progress, Operation start, boolean timed) {
        this.workers = workers;
        this.progress = progress;
        lastEnded = start;
        times = new long[timed ? 2 * DeviceQueue.DEPTH : 0];
    }

    /** Any thread calls this when an operation may have become able to start. It never throws. */
    void signal() {
        if (scheduled.get() == 0 && scheduled.compareAndSet(0, 1)) {
            workers.schedule(this);
        }
    }

    @Override
    @Nullable
    Operation next() {
        return startableAfter(lastEnded);
    }

    @Override
    void execute(Operation next) {
        long number = progress.ended() + 1;
        if (workers.failure() != null) {
            progress.skipTheRest();
        } else if (times.length == 0) {
            next.run();
        } else {
            times[startIndex(number)] = System.nanoTime();
            next.run();
            times[startIndex(number) + 1] = System.nanoTime();
        }
        Operation before = lastEnded;
        lastEnded = next;
        progress.advanceTo(number);
        // A dead operation in the old generation would otherwise keep all later ones from a young collection.
        before.following = null;
    }

    @Override
    void release() {
        Operation last = lastEnded;
        scheduled.set(0);
        // A signal that came just before this found the job scheduled, and did nothing.
        if (startableAfter(last) != null) {
            signal();
        }
    }

    long startTime(long operation) {
        return times[startIndex(operation)];
    }

    long endTime(long operation) {
        return times[startIndex(operation) + 1];
    }

    private static @Nullable Operation startableAfter(Operation operation) {
        Operation next = operation.following;
        return next != null && next.canStart() ? next : null;
    }

    private static int startIndex(long operation) {
        return 2 * (int) (operation % DeviceQueue.DEPTH);
    }
}
