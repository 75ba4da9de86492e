package org.offload4j.runtime.concurrent;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** A lock with a {@link LockRank}, for holders that may stay in a driver for any length of time. */
public final class RankedLock extends ReentrantLock {
    private static final long serialVersionUID = 1;

    private final LockRank rank;

    public RankedLock(LockRank rank) {
        this.rank = rank;
    }

    @Override
    public void lock() {
        assert rank.allows(this);
        super.lock();
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
        assert rank.allows(this);
        super.lockInterruptibly();
    }

    @Override
    public boolean tryLock() {
        assert rank.note(this);
        return super.tryLock();
    }

    /** Waits for a limited time. An interrupt from before the call is kept for later, since most holds are brief. */
    public boolean lockWithin(long nanos) {
        assert rank.allows(this);
        return super.tryLock() || awaitLock(nanos);
    }

    private boolean awaitLock(long nanos) {
        boolean interrupted = Thread.interrupted();
        try {
            return tryLock(nanos, TimeUnit.NANOSECONDS);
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
