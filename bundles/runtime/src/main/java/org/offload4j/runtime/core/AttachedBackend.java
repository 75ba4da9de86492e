package org.offload4j.runtime.core;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.offload4j.runtime.concurrent.Backoff;
import org.offload4j.runtime.concurrent.Gate;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.Lease;

/**
 * A plugin while the runtime holds a lease on it. Its devices share one gate, so that work between two of them is
 * drained with the rest.
 */
public final class AttachedBackend {
    final OffloadRuntime runtime;
    final Lease lease;
    final Gate gate = new Gate();
    final Sweeper sweeper;

    private final String name;
    private final Optional<String> unavailable;
    private final String notes;
    private final List<DeviceSlot> slots;
    private final AtomicReference<@Nullable Backoff> leaving = new AtomicReference<>();
    private volatile boolean closed;
    private volatile boolean revoked;

    AttachedBackend(OffloadRuntime runtime, Lease lease) {
        this.runtime = runtime;
        this.lease = lease;
        name = lease.backend();
        unavailable = lease.unavailable();
        notes = lease.notes();
        sweeper = new Sweeper(gate, name);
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

    public List<DeviceSlot> slots() {
        return slots;
    }

    /**
     * Takes the backend out of the runtime, once.
     *
     * @param withdraw tells the devices' users, while the devices still work
     */
    public void detach(Runnable withdraw) {
        if (leaving.compareAndSet(null, new Backoff())) {
            runtime.unlist(this);
            new Teardown(this).run(withdraw);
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
                                > runtime.drainTime().toNanos());
    }

    void closeGate() {
        closed = true;
        gate.close();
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
