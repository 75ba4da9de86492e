package org.offload4j.runtime.queue;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.Iterator;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.offload4j.OffloadException;
import org.offload4j.internal.Failures;
import org.offload4j.runtime.concurrent.Daemons;
import org.offload4j.runtime.concurrent.LockRank;
import org.offload4j.runtime.concurrent.RankedLock;
import org.offload4j.runtime.device.BackendGate;
import org.offload4j.runtime.device.Errors;

/**
 * Runs a backend's clean-ups that could not be done at once. Callers sweep when they finish a wait or need memory. A
 * virtual thread does it for a program that makes no more calls, and exists only while there is something to do.
 */
public final class Sweeper {
    private static final long FIRST_SLEEP_NANOS = 1_000_000;
    private static final long LONGEST_SLEEP_NANOS = 50_000_000;
    private static final long CATCH_UP_NANOS = 2_000_000_000;
    private static final int KEPT_FAILURES = 16;
    private static final int FEW_QUEUES = 32;

    /** A queue that holds clean-ups. */
    interface Watched {
        /** Passes those that are due to {@link #runAll}. */
        void sweep();
    }

    private final BackendGate gate;
    private final Queue<Throwable> failures = new ArrayBlockingQueue<>(KEPT_FAILURES);
    private final Set<Watched> watched = ConcurrentHashMap.newKeySet();

    /** Keeps the virtual thread and those who {@link #catchUp} apart. */
    private final RankedLock sweeping = new RankedLock(LockRank.SWEEPER);

    /** The clean-ups that met a pause, or asked to be run again. */
    @GuardedBy("this")
    private @Nullable Cleanup postponed;

    /** Written under the monitor. */
    private volatile boolean running;

    public Sweeper(BackendGate gate) {
        this.gate = gate;
    }

    /**
     * Runs a clean-up now, or else after the pause. It never waits for the gate. Once the gate is closed the teardown frees
     * everything, so the clean-up is dropped.
     */
    public void run(Cleanup cleanup) {
        if (gate.tryEnter()) {
            try {
                runInsideGate(cleanup);
            } finally {
                gate.exit();
            }
        } else if (!gate.isClosed()) {
            postpone(cleanup);
        }
    }

    /** As {@link #run}, for a caller who is not to see a failure. */
    public void runQuietly(Cleanup cleanup) {
        try {
            run(cleanup);
        } catch (OffloadException e) {
            noteFailure(e);
        }
    }

    /** Does {@link #sweepSome}, unless the gate is paused or closed. */
    public void trySweep() {
        if (gate.tryEnter()) {
            try {
                sweepSome();
            } finally {
                gate.exit();
            }
        }
    }

    /** Runs all that is due. Inside the gate. */
    public void sweep() {
        sweep(Integer.MAX_VALUE);
    }

    /** Looks at a few queues only, for a call whose cost must not grow with their number. Inside the gate. */
    public void sweepSome() {
        sweep(FEW_QUEUES);
    }

    private void sweep(int queues) {
        runAll(takePostponed());
        if (!watched.isEmpty()) {
            Iterator<Watched> all = watched.iterator();
            for (int i = 0; i < queues && all.hasNext(); i++) {
                all.next().sweep();
            }
        }
    }

    /** Sweeps, after waiting for what the virtual thread has begun, unless a driver holds that up. Inside the gate. */
    public void catchUp() {
        boolean locked = sweeping.lockWithin(CATCH_UP_NANOS);
        try {
            sweep();
        } finally {
            if (locked) {
                sweeping.unlock();
            }
        }
    }

    /** Runs a list of clean-ups that have no caller to throw to. Inside the gate. */
    void runAll(@Nullable Cleanup first) {
        for (Cleanup rest = first; rest != null; ) {
            Cleanup cleanup = rest;
            rest = cleanup.next;
            cleanup.next = null;
            try {
                runInsideGate(cleanup);
            } catch (Throwable e) {
                noteFailure(e);
            }
        }
    }

    private void runInsideGate(Cleanup cleanup) {
        try {
            if (cleanup.tryCleanUp()) {
                return;
            }
        } catch (VirtualMachineError ignored) {
            // There may be memory next time.
        }
        postpone(cleanup);
    }

    private void postpone(Cleanup cleanup) {
        synchronized (this) {
            cleanup.next = postponed;
            postponed = cleanup;
        }
        startThread();
    }

    private synchronized @Nullable Cleanup takePostponed() {
        Cleanup first = postponed;
        postponed = null;
        return first;
    }

    void watch(Watched queue) {
        watched.add(queue);
        startThread();
    }

    boolean isRunning() {
        return running;
    }

    void unwatch(Watched queue) {
        watched.remove(queue);
    }

    /** Logs a failure that has no caller, and keeps it for the backend's stop to report. */
    public void noteFailure(Throwable failure) {
        failures.offer(failure);
        try {
            Errors.LOG.log(System.Logger.Level.ERROR, Failures.describe(failure));
        } catch (Throwable ignored) {
            // The caller has other clean-ups to run.
        }
    }

    public void moveFailuresTo(Failures teardown) {
        for (Throwable failure = failures.peek(); failure != null; failure = failures.peek()) {
            teardown.add("release what was closed", failure);
            failures.remove();
        }
    }

    private void startThread() {
        try {
            if (!setRunning(true)) {
                Daemons.startVirtual("offload4j-sweeper-" + gate.name(), this::sweepWhileNeeded);
            }
        } catch (Throwable e) {
            // Callers still sweep, and the next clean-up tries again.
            setRunning(false);
        }
    }

    private synchronized boolean setRunning(boolean now) {
        boolean before = running;
        running = now;
        return before;
    }

    private synchronized boolean keepsRunning() {
        running = !gate.isClosed() && (postponed != null || !watched.isEmpty());
        return running;
    }

    private void sweepWhileNeeded() {
        for (long sleep = FIRST_SLEEP_NANOS; keepsRunning(); sleep = Math.min(2 * sleep, LONGEST_SLEEP_NANOS)) {
            try {
                LockSupport.parkNanos(sleep);
                sweepUnlessACallerDoes();
            } catch (Throwable ignored) {
                // Each clean-up still has its holder, so the next round finds it.
            }
        }
    }

    private void sweepUnlessACallerDoes() {
        if (gate.tryEnter()) {
            try {
                if (sweeping.tryLock()) {
                    try {
                        sweep();
                    } finally {
                        sweeping.unlock();
                    }
                }
            } finally {
                gate.exit();
            }
        }
    }
}
