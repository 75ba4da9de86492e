package org.offload4j.runtime.backend;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.internal.Isolation;
import org.offload4j.internal.Lease;
import org.offload4j.runtime.device.BackendGate;
import org.offload4j.runtime.device.Description;
import org.offload4j.runtime.device.DeviceAccess;
import org.offload4j.runtime.device.RuntimeState;
import org.offload4j.runtime.queue.Sweeper;
import org.offload4j.spi.CodeFormat;
import org.offload4j.spi.DeviceDriver;

/** A backend while the runtime has devices for it. It holds a lease on the plugin, which a reload exchanges for another. */
public final class AttachedBackend {
    private final BackendGate gate;
    private final Sweeper sweeper;
    private final Teardown teardown;
    private final AtomicReference<@Nullable Handover> handover = new AtomicReference<>();
    private volatile Optional<String> unavailable;
    private volatile String notes;
    private volatile List<CodeFormat> codeFormats;
    private volatile List<DeviceSlot> slots;

    private final BiConsumer<AttachedBackend, String> onLoss;

    /** Its process, if it is isolated. */
    private volatile Isolation.@Nullable Child child;

    AttachedBackend(RuntimeState runtime, Lease lease, BiConsumer<AttachedBackend, String> onLoss) {
        this.onLoss = onLoss;
        gate = new BackendGate(runtime, lease);
        sweeper = new Sweeper(gate);
        // Made now, so that a teardown can begin with a full Java heap.
        teardown =
                new Teardown(gate, sweeper, this::slots, () -> kill("its backend stopped"), this::tellChildOfTeardown);
        unavailable = lease.unavailable();
        notes = lease.notes();
        codeFormats = lease.codeFormats();
        List<DeviceDriver> drivers = lease.devices();
        slots = IntStream.range(0, drivers.size())
                .mapToObj(i -> newSlot(name() + ":" + i, drivers.get(i), DeviceAccess.describe(lease, drivers.get(i))))
                .toList();
    }

    void supervise(Lease lease) {
        Isolation.Child process =
                !lease.devices().isEmpty() && lease.devices().getFirst() instanceof Isolation.Child first
                        ? first
                        : null;
        child = process;
        if (process != null) {
            process.supervise(() -> gate.settings().kernelTimeout(), cause -> {
                // The restart is listed first, so that whoever sees the loss and looks the device up again waits for
                // it.
                if (!gate.isLeaving()) {
                    onLoss.accept(this, cause);
                }
                slots.forEach(slot -> slot.access().markCrashed(cause));
            });
        }
    }

    /** Returns false if the backend is not isolated. */
    public boolean kill(String reason) {
        Isolation.Child process = child;
        if (process != null) {
            process.kill(reason);
        }
        return process != null;
    }

    private void tellChildOfTeardown() {
        Isolation.Child process = child;
        if (process != null) {
            process.beginTeardown();
        }
    }

    public boolean hasRunAKernel() {
        Isolation.Child process = child;
        return process != null && process.hasRunAKernel();
    }

    /** If the process is dying, this waits until its devices have been marked. */
    public boolean hasLostADevice() {
        Isolation.Child process = child;
        return (process != null && process.hasEnded())
                || slots.stream().anyMatch(slot -> slot.access().lossCause().isPresent());
    }

    public String name() {
        return gate.name();
    }

    public Optional<String> unavailable() {
        return unavailable;
    }

    public String notes() {
        return notes;
    }

    public List<CodeFormat> codeFormats() {
        return codeFormats;
    }

    public List<DeviceSlot> slots() {
        return slots;
    }

    public BackendGate gate() {
        return gate;
    }

    public Sweeper sweeper() {
        return sweeper;
    }

    public Teardown teardown() {
        return teardown;
    }

    /** The reload that is under way. */
    public Optional<Handover> reload() {
        return Optional.ofNullable(handover.get());
    }

    /** Claims the backend for a reload, until {@link #endReload}. */
    public void beginReload(Handover reload) {
        if (!handover.compareAndSet(null, reload)) {
            throw new OffloadException(ErrorCode.BUSY, "it is already being reloaded");
        }
        if (gate.isLeaving()) {
            endReload();
            throw new OffloadException(ErrorCode.BUSY, "it is stopping");
        }
    }

    public void endReload() {
        handover.set(null);
    }

    /** For a memory manager that deactivates. Returns false if no reload expects that, so the backend has to leave. */
    public boolean handOver() {
        Handover reload = handover.get();
        return reload != null && reload.takeOldDriver();
    }

    /** Blocks while a reload is between drivers. A stop at that time would be undone by the start of the new code. */
    public void awaitExchange() {
        if (gate.isBetweenDrivers()) {
            gate.awaitResume();
        }
    }

    /**
     * Takes the backend out of the runtime, once.
     *
     * @param withdraw tells the devices' users, while the devices still work
     */
    public void detach(Runnable withdraw) {
        if (gate.beginLeaving()) {
            try {
                Handover reload = handover.get();
                if (reload != null) {
                    reload.cancel();
                }
            } finally {
                teardown.run(withdraw);
            }
        }
    }

    // The rest is for a reload.

    public void setLease(Lease next) {
        unavailable = next.unavailable();
        notes = next.notes();
        codeFormats = next.codeFormats();
        gate.setLease(next);
        supervise(next);
    }

    public DeviceSlot newSlot(String id, DeviceDriver driver, Description description) {
        return new DeviceSlot(new DeviceAccess(gate, id, driver, description), sweeper);
    }

    public void setSlots(List<DeviceSlot> next) {
        slots = List.copyOf(next);
    }
}
