package org.offload4j.runtime.core;

import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.offload4j.OffloadException;
import org.offload4j.internal.Failures;
import org.offload4j.runtime.concurrent.Daemons;

/**
 * Carries out a backend's deferred releases. Callers sweep when they finish a wait or need memory; a virtual thread does
 * it for a program that makes no more calls, and exists only while something is deferred.
 */
final class Sweeper {
    private static final long FIRST_NAP_NANOS = 1_000_000;
    private static final long LONGEST_NAP_NANOS = 50_000_000;
    private static final long CATCH_UP_NANOS = 2_000_000_000;
    private static final int KEPT_FAILURES = 16;

    private final AttachedBackend backend;
    private final Queue<OffloadException> failures = new ArrayBlockingQueue<>(KEPT_FAILURES);

    private final Set<Timeline> watched = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean running = new AtomicBoolean();
    /** Keeps the virtual thread and those who {@link #catchUp} apart. */
    private final Lock sweeping = new ReentrantLock();

    Sweeper(AttachedBackend backend) {
        this.backend = backend;
    }

    void watch(Timeline timeline) {
        watched.add(timeline);
        if (running.compareAndSet(false, true)) {
            Daemons.startVirtual("offload4j-sweeper-" + backend.name(), this::sweepWhileNeeded);
        }
    }

    void unwatch(Timeline timeline) {
        watched.remove(timeline);
    }

    /** Inside the gate. */
    void sweep() {
        watched.forEach(Timeline::sweep);
    }

    /** Inside the gate. Also waits for the releases that the virtual thread has begun, unless a driver holds it up. */
    void catchUp() {
        boolean locked = Locks.lockWithin(sweeping, CATCH_UP_NANOS);
        try {
            sweep();
        } finally {
            if (locked) {
                sweeping.unlock();
            }
        }
    }

    /** Inside the gate. Runs a release that has no caller to throw to. */
    void attempt(Runnable release) {
        try {
            release.run();
        } catch (OffloadException e) {
            noteFailure(e);
        }
    }

    /** A deferred release has no caller to throw to, so the backend's stop reports it too. */
    void noteFailure(OffloadException failure) {
        Errors.LOG.log(System.Logger.Level.ERROR, failure.getMessage());
        failures.offer(failure);
    }

    /** For the teardown. */
    void moveFailuresTo(Failures teardown) {
        failures.forEach(failure -> teardown.add("release what was closed", failure));
        failures.clear();
    }

    private void sweepUnlessACallerDoes() {
        if (sweeping.tryLock()) {
            try {
                sweep();
            } finally {
                sweeping.unlock();
            }
        }
    }

    private void sweepWhileNeeded() {
        for (long nap = FIRST_NAP_NANOS; ; nap = Math.min(2 * nap, LONGEST_NAP_NANOS)) {
            LockSupport.parkNanos(nap);
            if (!backend.gate.tryEnter()) {
                if (backend.isClosed()) {
                    return;
                }
                continue;
            }
            try {
                sweepUnlessACallerDoes();
            } finally {
                backend.gate.exit();
            }
            if (watched.isEmpty()) {
                running.set(false);
                if (watched.isEmpty() || !running.compareAndSet(false, true)) {
                    return;
                }
            }
        }
    }
}
