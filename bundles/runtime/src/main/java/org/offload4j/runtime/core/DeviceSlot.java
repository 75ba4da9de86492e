package org.offload4j.runtime.core;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.offload4j.Capability;
import org.offload4j.DeviceInfo;
import org.offload4j.DeviceLostException;
import org.offload4j.DeviceRemovedException;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.internal.Failures;
import org.offload4j.runtime.compile.DeviceCode;
import org.offload4j.runtime.concurrent.Gate;
import org.offload4j.runtime.trace.Tracer;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.DriverProgram;

/**
 * A device as all its owners share it. It lists whatever the driver has made, so that a teardown needs no help from the
 * owners, and it forgets the driver afterwards, so that a stale handle keeps no backend's class loader alive.
 */
public final class DeviceSlot {
    final AttachedBackend backend;
    final DeviceMemory memory;
    final DeviceHeap heap;
    final Tracer tracer;
    final Set<Timeline> timelines = ConcurrentHashMap.newKeySet();
    final Set<ProgramHandle> programs = ConcurrentHashMap.newKeySet();

    private final String id;
    private volatile DeviceInfo info;
    private volatile DeviceCode code;
    private volatile OptionalInt statedRank;
    private final Gate gate;
    /** Text, because an exception's stack trace would keep the backend's classes alive. */
    private final AtomicReference<@Nullable String> lossCause = new AtomicReference<>();

    private final AtomicBoolean advised = new AtomicBoolean();

    private volatile @Nullable DeviceDriver driver;
    private volatile boolean initialised;

    /** How many reloads have moved its memory. */
    private volatile int generation;

    /** It was lost, and a reload has freed it and put another slot in its place. */
    private volatile boolean retired;

    DeviceSlot(AttachedBackend backend, String id, DeviceDriver driver) {
        this.backend = backend;
        this.id = id;
        this.driver = driver;
        info = driver.info();
        code = DeviceCode.of(id, info, backend.codeFormats());
        statedRank = backend.lease().rank(info);
        gate = backend.gate;
        memory = new DeviceMemory(this, info.memoryBytes());
        heap = new DeviceHeap(this);
        tracer = backend.runtime.tracer();
    }

    public String id() {
        return id;
    }

    public DeviceInfo info() {
        return info;
    }

    DeviceCode code() {
        return code;
    }

    /** How much it is preferred to other devices. */
    public int rank() {
        return DevicePreference.rank(id, info, statedRank, backend.runtime.settings());
    }

    /** Makes a handle for a new owner. */
    public DeviceHandle open(String owner) {
        return new DeviceHandle(this, owner);
    }

    /** Enters the gate to do work, or throws because the device has been removed or lost. */
    void enter() {
        if (!enterEvenIfLost()) {
            throw removed();
        }
        if (lossCause.get() != null) {
            exit();
            checkNotLost();
        }
    }

    /** Enters the gate to look. Waits while it is paused, and returns false if it is closed. */
    boolean enterEvenIfLost() {
        while (!gate.tryEnter()) {
            if (backend.isClosed()) {
                return false;
            }
            backend.awaitResume();
        }
        return true;
    }

    /** Enters the gate, unless that would take waiting. */
    boolean tryEnter() {
        return gate.tryEnter();
    }

    /**
     * Gives something back inside the gate, without blocking: now, or else at the end of the pause. Behind a closed gate
     * the teardown frees everything, so this goes no further.
     */
    void cleanUp(Runnable release) {
        if (!gate.tryEnter()) {
            backend.afterPause(() -> {
                if (!retired) {
                    release.run();
                }
            });
            return;
        }
        try {
            if (!retired) {
                release.run();
            }
        } finally {
            exit();
        }
    }

    /** Logs the device's first advice about a grid. A program that launches in a loop would otherwise flood the log. */
    void adviseOnce(Supplier<String> advice) {
        if (!advised.getAndSet(true)) {
            Errors.LOG.log(System.Logger.Level.WARNING, advice);
        }
    }

    int generation() {
        return generation;
    }

    boolean isRetired() {
        return retired;
    }

    Optional<String> lossCause() {
        return Optional.ofNullable(lossCause.get());
    }

    void exit() {
        gate.exit();
    }

    /** Calls the driver inside the gate. */
    <T> T call(Function<DeviceDriver, T> call) {
        enter();
        try {
            return call.apply(driver());
        } catch (RuntimeException e) {
            throw failure(e);
        } finally {
            exit();
        }
    }

    /** Has the driver load an image, with the limits that are set now. Inside the gate. */
    DriverProgram load(byte[] image, boolean usesVendorHeap) {
        long stackBytes = backend.runtime.settings().stackBytes();
        if (stackBytes > 0) {
            driver().sizeStack(stackBytes);
        }
        if (usesVendorHeap) {
            driver().sizeVendorHeap(heap.stats().settings().bytes());
        }
        return driver().load(image);
    }

    Timeline newTimeline(String owner, boolean timed) {
        return call(bound -> {
            Timeline timeline = new Timeline(this, owner, bound.createQueue(timed), timed);
            timelines.add(timeline);
            return timeline;
        });
    }

    /** The driver, initialised. Only for a caller inside the gate, or the teardown. */
    DeviceDriver driver() {
        DeviceDriver bound = requireNonNull(driver);
        if (!initialised) {
            backend.lease().initialise(bound);
            initialised = true;
        }
        return bound;
    }

    boolean hasBeenUsed() {
        return initialised;
    }

    /** Whether the device has been used and still works. */
    boolean isAwake() {
        return initialised && lossCause.get() == null;
    }

    /** Turns whatever a driver threw into one of ours, and notes the loss of the device. */
    OffloadException failure(RuntimeException thrown) {
        if (thrown instanceof DeviceLostException) {
            markLost(thrown);
            return lost();
        }
        return thrown instanceof OffloadException ours
                ? ours
                : new OffloadException(ErrorCode.BACKEND_FAILURE, id + " failed: " + Failures.describe(thrown), thrown);
    }

    /** Gives something back to the driver. A lost device may refuse, which is no news. */
    void dispose(Runnable release) {
        try {
            release.run();
        } catch (DeviceLostException e) {
            markLost(e);
        } catch (RuntimeException e) {
            throw failure(e);
        }
    }

    void markLost(RuntimeException cause) {
        // What a driver does while the data is safe on the host is no loss to the users.
        if (!backend.isBetweenDrivers()) {
            lossCause.compareAndSet(null, Failures.describe(cause));
        }
    }

    void checkNotLost() {
        if (lossCause.get() != null) {
            throw backend.isClosed() ? removed() : lost();
        }
    }

    void checkUsable() {
        if (backend.isClosed()) {
            throw removed();
        }
        checkNotLost();
    }

    void require(Capability capability, String feature) {
        if (!info.capabilities().contains(capability)) {
            throw new OffloadException(ErrorCode.UNSUPPORTED, id + " does not support " + feature);
        }
    }

    /** The exception for a closed handle. If the device has gone too, that is the more useful thing to know. */
    OffloadException closed(String what) {
        return backend.isClosed() ? removed() : new OffloadException(ErrorCode.CLOSED, what + " is closed");
    }

    OffloadException closed(String what, boolean revoked) {
        return revoked && !backend.isClosed()
                ? new DeviceRemovedException(
                        ErrorCode.DEVICE_REMOVED, what + " was revoked by a forced reload of " + id)
                : closed(what);
    }

    DeviceRemovedException removed() {
        return backend.runtime.isShutDown()
                ? new DeviceRemovedException(
                        ErrorCode.UNINITIALISED, id + " has gone: the runtime is uninitialised after its shutdown")
                : new DeviceRemovedException(ErrorCode.DEVICE_REMOVED, id + " has been removed: its backend stopped");
    }

    private DeviceLostException lost() {
        return new DeviceLostException(id + " is lost: " + lossCause.get());
    }

    /** Polls every queue, so that each of their waiters learns how far it got. */
    boolean isIdle() {
        boolean idle = true;
        for (Timeline timeline : timelines) {
            idle &= timeline.hasDrained();
        }
        return idle;
    }

    /** The kernels that hold up the device's queues. */
    Stream<String> unfinished() {
        return timelines.stream()
                .flatMap(timeline -> timeline.launches.oldestUnfinished().stream()
                        .map(kernel -> "kernel " + kernel + " of " + timeline.owner + " on " + id));
    }

    void afterQueues(Failures failures) {
        if (initialised) {
            failures.attempt("destroy what the queues of " + id + " shared", () -> dispose(driver()::afterQueues));
        }
    }

    /** Takes in what finished launches have reported, without waiting for any. */
    void settleLaunches() {
        for (Timeline timeline : timelines) {
            timeline.watch.catchUp();
        }
    }

    /** A slot that is kept for a reload still knows what it had. */
    void freeMemory(boolean kept, Failures failures) {
        if (kept) {
            memory.vacate(failures);
        } else {
            memory.destroy(failures);
        }
        driver = null;
        initialised = false;
    }

    void retire() {
        retired = true;
    }

    /** Takes another driver, and has it make all that the last one had. The memory's content is undefined. */
    void rebind(DeviceDriver next, DeviceInfo description, Runnable progress) {
        driver = next;
        info = description;
        code = DeviceCode.of(id, info, backend.codeFormats());
        statedRank = backend.lease().rank(info);
        memory.refill();
        for (ProgramHandle program : programs) {
            progress.run();
            program.rebind();
        }
        timelines.forEach(Timeline::rebind);
        generation = generation() + 1;
    }
}
