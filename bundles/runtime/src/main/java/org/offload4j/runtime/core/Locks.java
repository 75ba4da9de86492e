package org.offload4j.runtime.core;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;

/** Waits for locks whose holder may be in a driver for any length of time. */
final class Locks {
    private Locks() {}

    /** An interrupt is kept for later, since most holds are brief. */
    static boolean lockWithin(Lock lock, long nanos) {
        boolean interrupted = Thread.interrupted();
        try {
            return lock.tryLock(nanos, TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            interrupted = true;
            return false;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
