package org.offload4j.runtime.core;

import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.offload4j.HeapStats;
import org.offload4j.internal.Failures;
import org.offload4j.internal.LifecycleLog;
import org.offload4j.internal.LifecycleLog.Step;
import org.offload4j.runtime.concurrent.Backoff;
import org.offload4j.runtime.concurrent.Daemons;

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
        while (!drained
                && drain.waitedNanos() < backend.runtime.settings().drainTime().toNanos()) {
            interrupted |= Thread.interrupted();
            drain.pause();
            drained = isDrained();
        }
        if (drained) {
            log(Step.DRAINED, "");
            revoke();
            giveBack(slot -> false);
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
                System.Logger.Level.WARNING, "backend " + backend.name() + " is quarantined: " + backend.holdUp());
        Daemons.startPlatform("offload4j-quarantine-" + backend.name(), () -> {
            while (!isDrained()) {
                Thread.interrupted();
                LockSupport.parkNanos(QUARANTINE_POLL_NANOS);
            }
            log(Step.DRAINED, "");
            giveBack(slot -> false);
            backend.runtime.leaveQuarantine(backend);
        });
    }

    private void revoke() {
        backend.revoke();
        log(Step.HANDLES_REVOKED, "");
    }

    /** Frees all that the driver has made, and returns the lease. A reload keeps slots, whose handles stay valid. */
    void giveBack(Predicate<DeviceSlot> kept) {
        backend.sweeper.moveFailuresTo(failures);
        List<DeviceSlot> slots =
                backend.slots().stream().filter(slot -> !slot.isRetired()).toList();
        // A queue may refer to another device's queue or memory, so each step is done for all before the next.
        slots.forEach(slot -> destroyQueues(slot, kept.test(slot)));
        slots.forEach(slot -> slot.afterQueues(failures));
        slots.stream().filter(kept.negate()).forEach(Teardown::reportHeap);
        slots.forEach(slot -> unloadPrograms(slot, kept.test(slot)));
        long allocations = 0;
        long frees = 0;
        for (DeviceSlot slot : slots) {
            slot.freeMemory(kept.test(slot), failures);
            allocations += slot.memory.usage().allocations();
            frees += slot.memory.usage().frees();
        }
        log(Step.MEMORY_FREED, "driver allocations " + allocations + ", frees " + frees);
        log(Step.LEASE_RETURNED, "");
        backend.releaseLease(failures);
    }

    private void destroyQueues(DeviceSlot slot, boolean kept) {
        slot.timelines.forEach(timeline ->
                failures.attempt("destroy a queue of " + slot.id(), kept ? timeline::vacate : timeline::release));
    }

    /** The queues have handed in their last figures by now. */
    private static void reportHeap(DeviceSlot slot) {
        HeapStats heap = slot.heap.stats();
        if (slot.hasBeenUsed() && heap.settings().tracked()) {
            System.err.println("offload4j: heap of " + slot.id() + ": " + heap.summary());
        }
    }

    private void unloadPrograms(DeviceSlot slot, boolean kept) {
        slot.programs.forEach(program ->
                failures.attempt("unload a program of " + slot.id(), kept ? program::vacate : program::release));
    }

    private void log(Step step, String detail) {
        LifecycleLog.add(backend.name(), step, detail);
    }
}
