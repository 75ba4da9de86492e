package org.offload4j.runtime.queue;

import java.util.concurrent.locks.LockSupport;
import org.offload4j.runtime.concurrent.Backoff;
import org.offload4j.runtime.device.DeviceAccess;
import org.offload4j.runtime.device.Errors;

/** How a thread waits for an operation: it spins, and then sleeps until the driver wakes it or it is time to poll. */
final class Waiting {
    /** A waiter whom the driver will wake still looks this often whether the device has gone. */
    private static final long WOKEN_SLEEP_NANOS = 100_000_000;

    private Waiting() {}

    /**
     * Returns false if the time runs out.
     *
     * @param urgent whether to spend CPU time so that the wait ends soon after the operation
     */
    static boolean until(Timeline timeline, long number, long timeoutNanos, boolean urgent) {
        DeviceAccess device = timeline.device;
        Backoff wait = new Backoff();
        boolean promised = false;
        boolean punctual = urgent;
        do {
            Errors.checkInterrupt("waiting for a queue");
            if (!wait.spin() || timeoutNanos <= 0) {
                long left = timeoutNanos - wait.waitedNanos();
                if (left <= 0) {
                    return false;
                }
                if (device.gate().hasGivenUpOn(wait) && !timeline.isDone(number)) {
                    throw device.removed();
                }
                // A promise covers one sleep: the wake-up may come when the lock is taken and polling has to wait.
                promised = !promised && timeline.askToBeWoken(number);
                if (promised) {
                    // A driver that wakes its waiters runs on our cores, and needs this one.
                    punctual = false;
                    LockSupport.parkNanos(Math.min(left, WOKEN_SLEEP_NANOS));
                } else if (punctual) {
                    wait.sleepPunctually(left);
                } else {
                    wait.sleep(left);
                }
            }
        } while (!timeline.isDone(number));
        return true;
    }
}
