package org.offload4j.runtime.queue;

import java.util.HashMap;
import java.util.Map;
import org.offload4j.DeviceQueue;
import org.offload4j.runtime.device.DeviceAccess;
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

    /** The present driver's times, by our numbers. It knows only those above the offset. */
    record Clock(DeviceAccess device, DriverQueue queue, long offset) {
        long duration(long number) {
            return device.callLong(_ -> queue.durationNanos(number - offset));
        }

        long between(long earlier, long later) {
            return earlier == later ? 0 : device.callLong(_ -> queue.nanosBetween(earlier - offset, later - offset));
        }
    }

    /** Adds what a driver knows, which has just finished a mark. */
    PastTimes plus(Clock clock, long mark) {
        long now = System.nanoTime();
        Map<Long, Time> all = new HashMap<>();
        for (long number = Math.max(1, mark - DeviceQueue.DEPTH + 1); number <= mark; number++) {
            all.put(
                    number,
                    number <= clock.offset()
                            ? timeOf(number)
                            : new Time(clock.duration(number), now - clock.between(number, mark)));
        }
        return new PastTimes(all, anchor, anchorNanos);
    }

    PastTimes anchoredAt(long mark) {
        return new PastTimes(times, mark, System.nanoTime());
    }

    long duration(Clock clock, long number) {
        return number <= clock.offset() ? timeOf(number).nanos() : clock.duration(number);
    }

    long between(Clock clock, long earlier, long later) {
        if (earlier >= later) {
            return 0;
        } else if (earlier > clock.offset()) {
            return clock.between(earlier, later);
        }
        long end = later <= clock.offset() ? timeOf(later).end() : anchorNanos + between(clock, anchor, later);
        return Math.max(0, end - timeOf(earlier).end());
    }

    /** The mark of a restore that was undone has no time. */
    private Time timeOf(long number) {
        return times.getOrDefault(number, new Time(0, anchorNanos));
    }
}
