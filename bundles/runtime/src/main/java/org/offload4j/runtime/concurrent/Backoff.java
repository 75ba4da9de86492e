package org.offload4j.runtime.concurrent;

import java.util.concurrent.locks.LockSupport;

/** Paces one wait that polls: it spins briefly, then sleeps for a small share of the time that it has waited. */
public final class Backoff {
    private static final long SPIN_NANOS = 2_000;
    private static final long YIELD_NANOS = 40_000;
    private static final long LONGEST_NAP_NANOS = 10_000_000;

    private final long start = System.nanoTime();

    public long waitedNanos() {
        return System.nanoTime() - start;
    }

    /** Spins once and returns true, unless the wait has become long enough for sleeping. */
    public boolean spin() {
        long waited = waitedNanos();
        if (waited < SPIN_NANOS) {
            Thread.onSpinWait();
        } else if (waited < YIELD_NANOS) {
            // The thread that we wait for may need this core.
            Thread.yield();
        }
        return waited < YIELD_NANOS;
    }

    /** Sleeps, so that a wait overshoots by about 3% at most. An interrupt ends the sleep. */
    public void nap(long atMostNanos) {
        LockSupport.parkNanos(Math.min(atMostNanos, Math.clamp(waitedNanos() / 32, 10_000, LONGEST_NAP_NANOS)));
    }

    /** Spins or sleeps. */
    public void pause() {
        if (!spin()) {
            nap(Long.MAX_VALUE);
        }
    }
}
