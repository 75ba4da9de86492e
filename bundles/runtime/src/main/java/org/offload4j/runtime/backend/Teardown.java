package org.offload4j.runtime.backend;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.offload4j.HeapStats;
import org.offload4j.internal.Failures;
import org.offload4j.internal.LifecycleLog;
import org.offload4j.internal.LifecycleLog.Step;
import org.offload4j.runtime.concurrent.Backoff;
import org.offload4j.runtime.concurrent.Daemons;
import org.offload4j.runtime.device.BackendGate;
import org.offload4j.runtime.device.Errors;
import org.offload4j.runtime.queue.Sweeper;

/**
 * The one path by which a backend leaves, whatever made it go. Every step is tried, and failures go with the lease. No step
 * repeats what it has done, so when the Java heap is full the teardown waits and runs again.
 */
public final class Teardown {
    private static final long QUARANTINE_POLL_NANOS = 50_000_000;

    private final BackendGate gate;
    private final Sweeper sweeper;
    private final Supplier<List<DeviceSlot>> slots;
    private final BooleanSupplier kill;
    private final Runnable beforeRelease;
    private final Set<DeviceSlot> pastQueues = new HashSet<>();

    /** Apart from the others, which a reload may still be adding to when the teardown begins. */
    private final Failures ownFailures = new Failures();

    private Failures failures = new Failures();
    private volatile boolean quarantined;
    private volatile boolean finished;

    /** {@code kill} ends the backend's work, or returns false if it cannot. */
    Teardown(
            BackendGate gate,
            Sweeper sweeper,
            Supplier<List<DeviceSlot>> slots,
            BooleanSupplier kill,
            Runnable beforeRelease) {
        this.kill = kill;
        this.beforeRelease = beforeRelease;
        this.gate = gate;
        this.sweeper = sweeper;
        this.slots = slots;
    }

    boolean isQuarantined() {
        return quarantined && !finished;
    }

    boolean isFinished() {
        return finished;
    }

    /** What a backend whose work does not end is waiting for, and what it holds meanwhile. */
    public String describeWait() {
        String kernels = slots.get().stream()
                .flatMap(slot -> slot.queues().runningKernels())
                .distinct()
                .sorted()
                .collect(Collectors.joining(", "));
        long bytes = slots.get().stream()
                .mapToLong(slot -> slot.pools().usage().bytes())
                .sum();
        return (kernels.isEmpty() ? "a copy or a driver call" : kernels) + " has not ended; " + bytes
                + " bytes are held";
    }

    /** Polls every queue. The caller is alone in the gate. */
    public boolean queuesHaveDrained() {
        boolean idle = true;
        for (DeviceSlot slot : slots.get()) {
            idle &= slot.queues().haveDrained();
        }
        return idle;
    }

    void run(Runnable withdraw) {
        // An interrupt must neither cut the drain short nor turn its sleeps into spins.
        boolean interrupted = Thread.interrupted();
        ownFailures.attempt("withdraw the devices", withdraw);
        log(Step.DEVICES_WITHDRAWN, "");
        gate.close();
        log(Step.GATE_CLOSED, "");
        long start = System.nanoTime();
        boolean killed = false;
        while (!tryToFinish()) {
            if (System.nanoTime() - start >= gate.drainNanos()) {
                if (!killed && tryToKill()) {
                    killed = true;
                    start = System.nanoTime();
                } else if (tryToQuarantine()) {
                    // If no thread can be started for the quarantine, this one goes on waiting.
                    break;
                }
            }
            interrupted |= Thread.interrupted();
            LockSupport.parkNanos(Math.min((System.nanoTime() - start) / 32, QUARANTINE_POLL_NANOS));
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean tryToFinish() {
        try {
            // Once the gate is empty, this thread is the only one that can reach the driver.
            if (gate.isDrained() && queuesHaveDrained() && closeSegments()) {
                log(Step.DRAINED, "");
                revoke();
                failures.addAll(ownFailures);
                releaseAll(List.of());
                finished = true;
            }
        } catch (Throwable e) {
            // The caller tries again, in the end on the quarantine's thread, which has a whole stack.
            if (!(e instanceof VirtualMachineError) && ownFailures.isEmpty()) {
                ownFailures.add("drain", e);
            }
        }
        return finished;
    }

    /** Users' arenas are let go first, since a wrapped segment can be that of another device's buffer. */
    private boolean closeSegments() {
        slots.get().forEach(slot -> slot.memory().wrapped().releaseAll());
        return slots.get().stream().allMatch(slot -> slot.pools().closeViews());
    }

    private boolean tryToKill() {
        try {
            return kill.getAsBoolean();
        } catch (OutOfMemoryError afterTheKill) {
            return true;
        }
    }

    private boolean tryToQuarantine() {
        try {
            if (!quarantined) {
                quarantined = true;
                log(Step.QUARANTINED, "");
                revoke();
                Errors.LOG.log(
                        System.Logger.Level.WARNING, "backend " + gate.name() + " is quarantined: " + describeWait());
            }
            Daemons.startPlatform("offload4j-quarantine-" + gate.name(), () -> {
                while (!tryToFinish()) {
                    Thread.interrupted();
                    LockSupport.parkNanos(QUARANTINE_POLL_NANOS);
                }
            });
            return true;
        } catch (Throwable e) {
            return false;
        }
    }

    private void revoke() {
        if (!gate.isRevoked()) {
            gate.revoke();
            log(Step.HANDLES_REVOKED, "");
        }
    }

    /** For a reload: frees all that the driver has made and returns the lease. The slots that are not kept retire. */
    public void releaseKeeping(List<DeviceSlot> kept) {
        while (true) {
            try {
                releaseAll(kept);
                slots.get().stream()
                        .filter(slot -> !kept.contains(slot))
                        .forEach(slot -> slot.access().retire());
                return;
            } catch (OutOfMemoryError e) {
                Backoff.awaitMemory();
            }
        }
    }

    private void releaseAll(List<DeviceSlot> kept) {
        beforeRelease.run();
        sweeper.moveFailuresTo(failures);
        List<DeviceSlot> present =
                slots.get().stream().filter(slot -> !slot.access().isRetired()).toList();
        // A queue may refer to another device's queue or memory, so each step is done for all before the next.
        present.forEach(slot -> slot.queues().unbind(kept.contains(slot), failures));
        present.forEach(slot -> afterQueues(slot, kept.contains(slot)));
        present.forEach(slot -> slot.programs().unbind(kept.contains(slot), failures));
        long allocations = 0;
        long frees = 0;
        for (DeviceSlot slot : present) {
            Errors.attempt(failures, "free memory", () -> slot.memory().unbind(kept.contains(slot), failures));
            slot.access().unbind();
            allocations += slot.pools().usage().allocations();
            frees += slot.pools().usage().frees();
        }
        log(Step.MEMORY_FREED, "driver allocations " + allocations + ", frees " + frees);
        log(Step.LEASE_RETURNED, "");
        Failures next = new Failures();
        gate.releaseLease(failures);
        failures = next;
        pastQueues.clear();
    }

    private void afterQueues(DeviceSlot slot, boolean kept) {
        if (!slot.access().isInitialised() || pastQueues.contains(slot)) {
            return;
        }
        // The queues have handed in their last counts by now.
        HeapStats heap = slot.heap().stats();
        if (!kept && heap.settings().tracked()) {
            System.err.println("offload4j: heap of " + slot.id() + ": " + heap.summary());
        }
        Errors.attempt(
                failures,
                "destroy what the queues of " + slot.id() + " shared",
                () -> slot.access().release(driver -> driver.afterQueues()));
        pastQueues.add(slot);
    }

    private void log(Step step, String detail) {
        LifecycleLog.add(gate.name(), step, detail);
    }
}
