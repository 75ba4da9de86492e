package org.offload4j.runtime.core;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.offload4j.BackendInfo;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.ReloadOptions;
import org.offload4j.ReloadReport;
import org.offload4j.internal.Failures;
import org.offload4j.internal.Lease;
import org.offload4j.internal.LifecycleLog;
import org.offload4j.internal.LifecycleLog.Step;
import org.offload4j.runtime.concurrent.Backoff;

/**
 * The runtime's side of replacing a backend's code: {@link #save}, then for each version that is tried {@link #expectStop},
 * the bundle's update and {@link #restore}, and at last {@link #close}. One thread makes all those calls.
 *
 * <p>Whatever touches a driver here does so inside the paused gate. So if the backend has to leave meanwhile, its teardown
 * waits for that as for any call, and then frees whatever it finds.
 */
public final class Reload implements AutoCloseable {
    private enum Phase {
        /** A plugin is attached, and a stop now is someone else's. */
        HOLDING,
        /** A plugin is attached, and its stop is ours. */
        PARTING,
        GIVING_BACK,
        /** No plugin is attached. */
        VACANT,
        /** The backend is leaving, or the reload has ended. */
        OVER
    }

    final Pause pause;

    private final AttachedBackend backend;
    private final Duration timeout;
    private final Migration migration;
    private Phase phase = Phase.HOLDING;
    private @Nullable Backoff sincePause;
    private Duration paused = Duration.ZERO;
    private volatile boolean betweenDrivers;
    private volatile String activity = "preparing";

    Reload(AttachedBackend backend, ReloadOptions options) {
        this.backend = backend;
        timeout = options.timeout();
        pause = new Pause(backend);
        migration = new Migration(backend, options.force(), this::report);
    }

    /** What it is doing. */
    public String activity() {
        return activity;
    }

    /** Pauses calls, lets the work end and saves the data. */
    public void save() {
        migration.prepare();
        synchronized (this) {
            report("waiting for its work to end");
            pause.begin();
            backend.gate.pause();
        }
        Backoff wait = new Backoff();
        sincePause = wait;
        log(Step.CALLS_PAUSED, "");
        drain(wait, backend.gate::isDrained);
        insideGate(() -> {
            // Every queue is polled, so that each of their waiters learns how far it got.
            drain(
                    wait,
                    () -> backend.slots().stream()
                            .filter(slot -> !slot.isIdle())
                            .toList()
                            .isEmpty());
            log(Step.DRAINED, "");
            migration.save();
        });
        log(Step.DATA_SAVED, migration.bytes() + " bytes");
    }

    private void drain(Backoff wait, BooleanSupplier drained) {
        while (!drained.getAsBoolean()) {
            Errors.checkInterrupt("waiting for its work to end");
            if (wait.waitedNanos() > TimeUnit.NANOSECONDS.convert(timeout)) {
                throw new OffloadException(ErrorCode.BUSY, "after " + timeout.toMillis() + " ms, " + backend.holdUp());
            }
            report(activity);
            wait.pause();
        }
    }

    /** The plugin's next stop is to keep the slots. */
    public synchronized void expectStop() {
        report("replacing the code");
        phase = phase == Phase.HOLDING ? Phase.PARTING : phase;
    }

    /** On the thread that deactivates the memory manager. Returns false if that was not expected. */
    boolean takeOldDriver() {
        synchronized (this) {
            if (phase != Phase.PARTING) {
                phase = Phase.OVER;
                return false;
            }
            if (!backend.gate.tryEnterPaused()) {
                return false;
            }
            phase = Phase.GIVING_BACK;
            betweenDrivers = true;
        }
        try {
            migration.giveBack();
        } finally {
            synchronized (this) {
                phase = phase == Phase.GIVING_BACK ? Phase.VACANT : phase;
            }
            backend.gate.exit();
        }
        return true;
    }

    /** On the thread that activates a memory manager. Returns false if none is expected. */
    synchronized boolean takeNewDriver(Lease lease) {
        if (phase != Phase.VACANT) {
            return false;
        }
        backend.setLease(lease);
        phase = Phase.PARTING;
        return true;
    }

    /** Whether the last plugin has been given back, and no other has come. */
    public synchronized boolean isVacant() {
        return phase == Phase.VACANT;
    }

    /** Whether the first plugin has gone, and the data is on the host alone. */
    public boolean isBetweenDrivers() {
        return betweenDrivers;
    }

    /** Puts the data on the plugin that has come. */
    public void restore() {
        synchronized (this) {
            report("restoring");
            if (phase != Phase.PARTING || !betweenDrivers) {
                throw new OffloadException(ErrorCode.BACKEND_FAILURE, "its memory manager did not start");
            }
            phase = Phase.HOLDING;
        }
        insideGate(migration::restore);
        betweenDrivers = false;
        log(Step.DATA_RESTORED, migration.bytes() + " bytes");
    }

    private void insideGate(Runnable work) {
        if (!backend.gate.tryEnterPaused()) {
            throw stopped();
        }
        try {
            work.run();
        } catch (OffloadException e) {
            throw e;
        } catch (RuntimeException | Error e) {
            throw new OffloadException(ErrorCode.BACKEND_FAILURE, Failures.describe(e), e);
        } finally {
            backend.gate.exit();
        }
    }

    private synchronized void report(String doing) {
        if (phase == Phase.OVER) {
            throw stopped();
        }
        activity = doing;
        pause.noteProgress();
    }

    private static OffloadException stopped() {
        return new OffloadException(ErrorCode.DEVICE_REMOVED, "it was stopped meanwhile");
    }

    /** Whether the backend is leaving. */
    public synchronized boolean isCalledOff() {
        return phase == Phase.OVER;
    }

    /** The backend is leaving. Its users get a working device to clean up on, if that can soon be had. */
    void callOff() {
        synchronized (this) {
            phase = Phase.OVER;
        }
        if (betweenDrivers
                || !pause.isOverWithin(backend.runtime.settings().drainTime().toNanos())) {
            backend.closeGate();
        }
    }

    /** For someone who wants to stop the backend, which in the middle of the exchange would come to nothing. */
    public void awaitExchange() {
        if (betweenDrivers) {
            pause.await();
        }
    }

    /** What has been revoked so far. */
    public List<String> revoked() {
        return migration.revoked();
    }

    public ReloadReport report(BackendInfo after) {
        return new ReloadReport(after, paused, migration.bytes(), migration.revoked());
    }

    /** Lets calls go on. If the data could not be put back, it closes the gate, and the caller must detach the backend. */
    @Override
    public void close() {
        synchronized (this) {
            phase = Phase.OVER;
        }
        if (betweenDrivers) {
            backend.closeGate();
        } else if (sincePause != null) {
            backend.slots().forEach(slot -> slot.timelines.forEach(Timeline::resume));
            backend.gate.resume();
            paused = Duration.ofNanos(sincePause.waitedNanos());
            log(Step.CALLS_RESUMED, "");
        }
        pause.end();
        backend.endReload();
        backend.runPostponed();
        migration.close();
    }

    private void log(Step step, String detail) {
        LifecycleLog.add(backend.name(), step, detail);
    }
}
