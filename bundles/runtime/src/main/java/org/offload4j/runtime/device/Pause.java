package org.offload4j.runtime.device;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/** One reload's pause of a backend, as the threads that wait for its end see it. */
final class Pause {
    private final String backend;
    private final Thread reloader = Thread.currentThread();
    private final CountDownLatch over = new CountDownLatch(1);
    private volatile long lastProgress = System.nanoTime();

    Pause(String backend) {
        this.backend = backend;
    }

    void noteProgress() {
        lastProgress = System.nanoTime();
    }

    void end() {
        over.countDown();
    }

    /**
     * Blocks until the pause is over. It gives up if the reload makes no progress, because the caller may hold a lock of
     * the framework that the reload needs.
     */
    void await(long patienceNanos) {
        while (!isOverWithin(patienceNanos - (System.nanoTime() - lastProgress))) {
            Errors.checkInterrupt("waiting for the reload of " + backend);
            if (Thread.currentThread() == reloader || System.nanoTime() - lastProgress >= patienceNanos) {
                throw new OffloadException(
                        ErrorCode.BUSY, "the reload of " + backend + " is held up, perhaps by this very thread");
            }
        }
    }

    /** An interrupt ends the wait, and is kept. */
    boolean isOverWithin(long nanos) {
        try {
            return over.getCount() == 0
                    || (Thread.currentThread() != reloader && over.await(nanos, TimeUnit.NANOSECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
