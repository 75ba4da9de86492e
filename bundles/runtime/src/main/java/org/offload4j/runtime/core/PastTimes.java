package org.offload4j.runtime.core;

import java.util.HashMap;
import java.util.Map;
import org.offload4j.DeviceQueue;
import org.offload4j.spi.DriverQueue;

/**
 * The times of a timed queue's operations from before a reload. A mark on each side of the reload ties that driver's clock
 * to the JVM's.
 *
 * @param times by operation, with their ends on the JVM's clock
 * @param anchor the first mark on the present driver
 * @param anchorNanos when that ended
 */
record PastTimes(Map<Long, Time> times, long anchor, long anchorNanos) {
    static final PastTimes NONE = new PastTimes(Map.of(), 0, 0);

    record Time(long nanos, long end) {}

    /**
     * Adds what a driver knows, which has just finished a mark.
     *
     * @param offset our numbers less the driver's
     */
    PastTimes plus(DriverQueue queue, long mark, long offset) {
        long now = System.nanoTime();
        Map<Long, Time> all = new HashMap<>();
        for (long number = Math.max(1, mark - DeviceQueue.DEPTH + 1); number <= mark; number++) {
            all.put(
                    number,
                    number <= offset
                            ? timeOf(number)
                            : new Time(
                                    queue.durationNanos(number - offset),
                                    now - (number == mark ? 0 : queue.nanosBetween(number - offset, mark - offset))));
        }
        return new PastTimes(all, anchor, anchorNanos);
    }

    PastTimes anchoredAt(long mark) {
        return new PastTimes(times, mark, System.nanoTime());
    }

    long duration(DriverQueue queue, long number, long offset) {
        return number <= offset ? timeOf(number).nanos() : queue.durationNanos(number - offset);
    }

    long between(DriverQueue queue, long earlier, long later, long offset) {
        if (earlier >= later) {
            return 0;
        } else if (earlier > offset) {
            return queue.nanosBetween(earlier - offset, later - offset);
        }
        long end = later <= offset ? timeOf(later).end() : anchorNanos + between(queue, anchor, later, offset);
        return Math.max(0, end - timeOf(earlier).end());
    }

    /** The mark of a restore that was undone has no time. */
    private Time timeOf(long number) {
        return times.getOrDefault(number, new Time(0, anchorNanos));
    }
}
