package org.offload4j.runtime.core;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.runtime.concurrent.Backoff;

/** The time for which a reload holds calls back, as its waiters see it. */
final class Pause {
    /** Loading a vendor's driver can take a few seconds, in which there is nothing to report. */
    private static final int PATIENCE_IN_DRAIN_TIMES = 5;

    private final AttachedBackend backend;
    private final Thread reloader = Thread.currentThread();
    private final CountDownLatch over = new CountDownLatch(1);
    private volatile boolean begun;
    private volatile Backoff sinceProgress = new Backoff();

    Pause(AttachedBackend backend) {
        this.backend = backend;
    }

    void begin() {
        noteProgress();
        begun = true;
    }

    void noteProgress() {
        sinceProgress = new Backoff();
    }

    void end() {
        over.countDown();
    }

    /**
     * Blocks until the pause is over. It gives up if the reload makes no progress, since the caller may hold the very lock
     * of the framework's that the reload needs.
     */
    void await() {
        long patience =
                PATIENCE_IN_DRAIN_TIMES * backend.runtime.settings().drainTime().toNanos();
        while (!isOverWithin(patience - sinceProgress.waitedNanos())) {
            Errors.checkInterrupt("waiting for the reload of " + backend.name());
            if (Thread.currentThread() == reloader || sinceProgress.waitedNanos() >= patience) {
                throw new OffloadException(
                        ErrorCode.BUSY, "the reload of " + backend.name() + " is held up, perhaps by this very thread");
            }
        }
    }

    /** An interrupt ends the wait, and is kept. */
    boolean isOverWithin(long nanos) {
        try {
            return !begun
                    || over.getCount() == 0
                    || (Thread.currentThread() != reloader && over.await(nanos, TimeUnit.NANOSECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
