package org.offload4j.runtime.concurrent;

import java.util.concurrent.locks.LockSupport;

/** Paces one wait that polls: it spins briefly, then sleeps for a small share of the time that it has waited. */
public final class Backoff {
    private static final long SPIN_NANOS = 2_000;
    private static final long YIELD_NANOS = 40_000;
    private static final long LONGEST_SLEEP_NANOS = 10_000_000;

    /** How much later than asked a sleep ends: Linux's timer slack of 50 µs, and the time to wake a core. */
    private static final long LATENESS_NANOS = 70_000;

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

    /** Sleeps for about 3% of the time waited, and in practice for no less than 60 µs. An interrupt ends the sleep. */
    public void sleep(long atMostNanos) {
        LockSupport.parkNanos(Math.min(atMostNanos, Math.clamp(waitedNanos() / 32, 10_000, LONGEST_SLEEP_NANOS)));
    }

    /**
     * Pauses so that a wait overshoots by less than 3%. Even the shortest sleep is too long for that in the first
     * 2.8 ms, so until then this only yields. An interrupt ends the sleep.
     */
    public void sleepPunctually(long atMostNanos) {
        long nanos = Math.min(waitedNanos() / 40 - LATENESS_NANOS, LONGEST_SLEEP_NANOS);
        if (nanos > 0) {
            LockSupport.parkNanos(Math.min(atMostNanos, nanos));
        } else {
            Thread.yield();
        }
    }

    /** Sleeps after an {@link OutOfMemoryError}, in a step that must not be given up. It allocates nothing. */
    public static void awaitMemory() {
        LockSupport.parkNanos(LONGEST_SLEEP_NANOS);
    }

    /** Spins or sleeps. */
    public void pause() {
        if (!spin()) {
            sleep(Long.MAX_VALUE);
        }
    }
}
