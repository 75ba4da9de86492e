package org.offload4j.runtime.core;

import java.util.concurrent.locks.LockSupport;
import org.offload4j.runtime.concurrent.Backoff;
import org.offload4j.runtime.concurrent.Daemons;
import org.offload4j.runtime.memory.DriverUsage;
import org.offload4j.spi.Failures;
import org.offload4j.spi.LifecycleLog;
import org.offload4j.spi.LifecycleLog.Step;

/** The one path by which a backend leaves, whatever made it go. Every step is tried, and failures go with the lease. */
final class Teardown {
    private static final long QUARANTINE_POLL_NANOS = 50_000_000;

    private final AttachedBackend backend;
    private final Failures failures = new Failures();

    Teardown(AttachedBackend backend) {
        this.backend = backend;
    }

    void run(Runnable withdraw) {
        // An interrupt must neither cut the drain short nor turn its sleeps into spins.
        boolean interrupted = Thread.interrupted();
        failures.attempt("withdraw the devices", withdraw);
        log(Step.DEVICES_WITHDRAWN, "");
        backend.closeGate();
        log(Step.GATE_CLOSED, "");
        Backoff drain = new Backoff();
        boolean drained = isDrained();
        while (!drained && drain.waitedNanos() < backend.runtime.drainTime().toNanos()) {
            interrupted |= Thread.interrupted();
            drain.pause();
            drained = isDrained();
        }
        if (drained) {
            log(Step.DRAINED, "");
            revoke();
            freeEverything();
        } else {
            quarantine();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Once the gate is empty, this thread is the only one that can reach the driver. */
    private boolean isDrained() {
        if (!backend.gate.isDrained()) {
            return false;
        }
        boolean idle = true;
        for (DeviceSlot slot : backend.slots()) {
            idle &= slot.isIdle();
        }
        return idle && backend.slots().stream().allMatch(slot -> slot.memory.closeViews());
    }

    private void quarantine() {
        backend.runtime.enterQuarantine(backend);
        log(Step.QUARANTINED, "");
        revoke();
        Errors.LOG.log(
                System.Logger.Level.WARNING,
                "backend " + backend.name() + " is quarantined: its work has not ended, so nothing of it is freed yet");
        Daemons.startPlatform("offload4j-quarantine-" + backend.name(), () -> {
            while (!isDrained()) {
                Thread.interrupted();
                LockSupport.parkNanos(QUARANTINE_POLL_NANOS);
            }
            log(Step.DRAINED, "");
            freeEverything();
            backend.runtime.leaveQuarantine(backend);
        });
    }

    private void revoke() {
        backend.revoke();
        log(Step.HANDLES_REVOKED, "");
    }

    private void freeEverything() {
        backend.sweeper.moveFailuresTo(failures);
        // A queue may refer to another device's queue or memory, so each step is done for all before the next.
        backend.slots().forEach(slot -> slot.destroyQueues(failures));
        backend.slots().forEach(slot -> slot.afterQueues(failures));
        backend.slots().forEach(DeviceSlot::reportHeap);
        backend.slots().forEach(slot -> slot.unloadPrograms(failures));
        long allocations = 0;
        long frees = 0;
        for (DeviceSlot slot : backend.slots()) {
            DriverUsage.Snapshot usage = slot.memory.destroy(failures);
            allocations += usage.allocations();
            frees += usage.frees();
            slot.unbind();
        }
        log(Step.MEMORY_FREED, "driver allocations " + allocations + ", frees " + frees);
        log(Step.LEASE_RETURNED, "");
        backend.lease.release(failures);
    }

    private void log(Step step, String detail) {
        LifecycleLog.add(backend.name(), step, detail);
    }
}
