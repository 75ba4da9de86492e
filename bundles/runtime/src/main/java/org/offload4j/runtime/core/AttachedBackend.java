package org.offload4j.runtime.core;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.ReloadOptions;
import org.offload4j.internal.Failures;
import org.offload4j.internal.Lease;
import org.offload4j.runtime.concurrent.Backoff;
import org.offload4j.runtime.concurrent.Gate;
import org.offload4j.spi.CodeFormat;
import org.offload4j.spi.DeviceDriver;

/**
 * A backend while the runtime has devices for it. It holds a lease on the plugin, which a reload exchanges for another.
 * Its devices share one gate, so that work between two of them is drained with the rest.
 */
public final class AttachedBackend {
    final OffloadRuntime runtime;
    final Gate gate = new Gate();
    final Sweeper sweeper = new Sweeper(this);

    private final String name;
    private final AtomicReference<@Nullable Backoff> leaving = new AtomicReference<>();
    private final AtomicReference<@Nullable Reload> reload = new AtomicReference<>();
    private final Queue<Runnable> postponed = new ConcurrentLinkedQueue<>();
    private volatile @Nullable Lease lease;
    private volatile Optional<String> unavailable;
    private volatile String notes;
    private volatile List<CodeFormat> codeFormats;
    private volatile List<DeviceSlot> slots;
    private volatile boolean closed;
    private volatile boolean revoked;

    AttachedBackend(OffloadRuntime runtime, Lease lease) {
        this.runtime = runtime;
        this.lease = lease;
        name = lease.backend();
        unavailable = lease.unavailable();
        notes = lease.notes();
        codeFormats = lease.codeFormats();
        List<DeviceDriver> drivers = lease.devices();
        slots = IntStream.range(0, drivers.size())
                .mapToObj(ordinal -> new DeviceSlot(this, name + ":" + ordinal, drivers.get(ordinal)))
                .toList();
    }

    public String name() {
        return name;
    }

    public Optional<String> unavailable() {
        return unavailable;
    }

    public String notes() {
        return notes;
    }

    List<CodeFormat> codeFormats() {
        return codeFormats;
    }

    public List<DeviceSlot> slots() {
        return slots;
    }

    /** What a backend whose work does not end is waiting for, and what it holds meanwhile. */
    public String holdUp() {
        String kernels = slots.stream()
                .flatMap(DeviceSlot::unfinished)
                .distinct()
                .sorted()
                .collect(Collectors.joining(", "));
        long bytes =
                slots.stream().mapToLong(slot -> slot.memory.usage().bytes()).sum();
        return (kernels.isEmpty() ? "a copy or a driver call" : kernels) + " has not ended; " + bytes
                + " bytes are held";
    }

    /** The reload that is under way. */
    public Optional<Reload> reload() {
        return Optional.ofNullable(reload.get());
    }

    /** Claims the backend for a reload, which the caller must close. */
    public Reload beginReload(ReloadOptions options) {
        Reload begun = new Reload(this, options);
        if (!reload.compareAndSet(null, begun)) {
            throw new OffloadException(ErrorCode.BUSY, "it is already being reloaded");
        }
        if (leaving.get() != null) {
            endReload();
            throw new OffloadException(ErrorCode.BUSY, "it is stopping");
        }
        return begun;
    }

    void endReload() {
        reload.set(null);
    }

    /** For a memory manager that deactivates. Returns false if no reload expects that, so the backend has to leave. */
    public boolean handOver() {
        return reload().map(Reload::takeOldDriver).orElse(false);
    }

    /**
     * Takes the backend out of the runtime, once.
     *
     * @param withdraw tells the devices' users, while the devices still work
     */
    public void detach(Runnable withdraw) {
        if (leaving.compareAndSet(null, new Backoff())) {
            runtime.unlist(this);
            reload().ifPresent(Reload::callOff);
            new Teardown(this).run(withdraw);
        }
    }

    Lease lease() {
        return requireNonNull(lease);
    }

    void setLease(Lease next) {
        unavailable = next.unavailable();
        notes = next.notes();
        codeFormats = next.codeFormats();
        lease = next;
    }

    /** For a teardown. */
    void releaseLease(Failures failures) {
        Lease held = lease;
        lease = null;
        if (held != null) {
            held.release(failures);
        }
    }

    void setSlots(List<DeviceSlot> next) {
        slots = List.copyOf(next);
    }

    boolean isBetweenDrivers() {
        Reload current = reload.get();
        return current != null && current.isBetweenDrivers();
    }

    /** Blocks while calls are paused. */
    void awaitResume() {
        Reload current = reload.get();
        if (current != null) {
            current.pause.await();
        }
    }

    /** Runs a release inside the gate as soon as that lets anyone in, which is never if it is closed. */
    void afterPause(Runnable release) {
        if (!closed) {
            postponed.add(release);
            runPostponed();
        }
    }

    void runPostponed() {
        if (gate.tryEnter()) {
            try {
                for (Runnable release = postponed.poll(); release != null; release = postponed.poll()) {
                    sweeper.attempt(release);
                }
            } finally {
                gate.exit();
            }
        }
    }

    /**
     * Whether a wait should give up. A user that waits for an endless kernel while it is being told of the removal would
     * otherwise hold up the very teardown that is meant to fail its wait.
     */
    boolean hasGivenUpOn(Backoff wait) {
        Backoff sinceLeaving = leaving.get();
        return revoked
                || (sinceLeaving != null
                        && !closed
                        && Math.min(sinceLeaving.waitedNanos(), wait.waitedNanos())
                                > runtime.settings().drainTime().toNanos());
    }

    void closeGate() {
        closed = true;
        gate.close();
        postponed.clear();
        reload().ifPresent(current -> current.pause.end());
    }

    boolean isClosed() {
        return closed;
    }

    void revoke() {
        revoked = true;
    }

    boolean isRevoked() {
        return revoked;
    }
}
