package org.offload4j.runtime.core;

import java.time.Duration;
import java.util.function.BiFunction;
import org.offload4j.DeviceQueue;
import org.offload4j.OffloadException;
import org.offload4j.spi.DriverQueue;

/** The times of a timed queue's finished operations, from its driver or from before a reload. */
final class QueueTimes {
    private final Timeline timeline;
    private PastTimes past = PastTimes.NONE;

    QueueTimes(Timeline timeline) {
        this.timeline = timeline;
    }

    Duration duration(long number) {
        return time(number, (queue, offset) -> past.duration(queue, number, offset));
    }

    Duration between(long earlier, long later) {
        return time(Math.min(earlier, later), (queue, offset) -> past.between(queue, earlier, later, offset));
    }

    private Duration time(long oldest, BiFunction<DriverQueue, Long, Long> question) {
        return timeline.slot.call(driver -> timeline.ask((queue, offset) -> {
            if (oldest <= timeline.lastNumber() - DeviceQueue.DEPTH) {
                throw Errors.invalid("a queue keeps the times of its last " + DeviceQueue.DEPTH + " operations only");
            }
            return Duration.ofNanos(question.apply(queue, offset));
        }));
    }

    /** For a reload, before the old driver goes. */
    void save() {
        if (timeline.timed) {
            long mark = timeline.markAndWait();
            try {
                past = timeline.ask((queue, offset) -> past.plus(queue, mark, offset));
            } catch (OffloadException e) {
                // A close does not wait for the pause, and no one can ask a closed queue for its times.
                if (!timeline.isClosed()) {
                    throw e;
                }
            }
        }
    }

    /** For a reload, when the new driver has come. */
    void anchor() {
        past = past.anchoredAt(timeline.markAndWait());
    }
}
