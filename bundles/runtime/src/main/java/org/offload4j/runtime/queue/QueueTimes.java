package org.offload4j.runtime.queue;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.time.Duration;
import org.offload4j.DeviceQueue;
import org.offload4j.runtime.device.Errors;

/** The times of a timed queue's finished operations, from its driver or from before a reload. */
final class QueueTimes {
    private final Timeline timeline;

    @GuardedBy("timeline.lock")
    private PastTimes past = PastTimes.NONE;

    QueueTimes(Timeline timeline) {
        this.timeline = timeline;
    }

    @GuardedBy("timeline.lock")
    Duration duration(long number) {
        checkKept(number);
        return Duration.ofNanos(past.duration(clock(), number));
    }

    @GuardedBy("timeline.lock")
    Duration between(long earlier, long later) {
        checkKept(Math.min(earlier, later));
        return Duration.ofNanos(past.between(clock(), earlier, later));
    }

    /** For a reload, before the old driver goes. */
    @GuardedBy("timeline.lock")
    void save() {
        past = past.plus(clock(), timeline.markAndWait());
    }

    /** For a reload, when the new driver has come. */
    @GuardedBy("timeline.lock")
    void anchor() {
        past = past.anchoredAt(timeline.markAndWait());
    }

    @GuardedBy("timeline.lock")
    private PastTimes.Clock clock() {
        return new PastTimes.Clock(timeline.device, timeline.driverQueue(), timeline.offset());
    }

    private void checkKept(long number) {
        if (number <= timeline.lastNumber() - DeviceQueue.DEPTH) {
            throw Errors.invalid("a queue keeps the times of its last " + DeviceQueue.DEPTH + " operations only");
        }
    }
}
