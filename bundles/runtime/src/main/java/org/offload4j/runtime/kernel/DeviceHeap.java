package org.offload4j.runtime.kernel;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceRemovedException;
import org.offload4j.ErrorCode;
import org.offload4j.HeapSettings;
import org.offload4j.HeapStats;
import org.offload4j.OffloadException;
import org.offload4j.runtime.buffer.Allocation;
import org.offload4j.runtime.buffer.DevicePools;
import org.offload4j.runtime.buffer.DirectCopier;
import org.offload4j.runtime.concurrent.LockRank;
import org.offload4j.runtime.concurrent.RankedLock;
import org.offload4j.runtime.device.DeviceAccess;
import org.offload4j.runtime.device.Obstacle;
import org.offload4j.runtime.device.Owner;
import org.offload4j.runtime.queue.DeviceQueues;
import org.offload4j.runtime.queue.WorkQueue;

/**
 * A device's heap. It has memory while a program that uses it is loaded.
 *
 * <p>No program keeps the heap's address: each launch is handed the current one. The monitor is held only briefly, since
 * launches and releases take it inside the gate, so memory is prepared first and swapped in afterwards.
 */
public final class DeviceHeap {
    private static final Owner OWNER = new Owner("heap");

    private final DeviceAccess device;
    private final DevicePools pools;
    private final DeviceQueues queues;

    /** Keeps two threads from each preparing a heap. */
    private final RankedLock preparing = new RankedLock(LockRank.HEAP_PREPARATION);

    /** What the last reset asked for, which overrides the configuration. */
    @GuardedBy("this")
    private @Nullable HeapSettings chosen;

    @GuardedBy("this")
    private @Nullable HeapMemory memory;

    @GuardedBy("this")
    private HeapCounts counts = HeapCounts.NONE;

    @GuardedBy("this")
    private int programs;

    @GuardedBy("this")
    private int launches;

    /** A forced reload has emptied it, so the pointers that kernels have stored are stale. */
    @GuardedBy("this")
    private boolean revoked;

    public DeviceHeap(DeviceAccess device, DevicePools pools, DeviceQueues queues) {
        this.device = device;
        this.pools = pools;
        this.queues = queues;
    }

    /** A heap that has memory keeps its settings, whatever is configured meanwhile. */
    synchronized HeapSettings settings() {
        assert LockRank.HEAP.allows(this);
        return memory != null
                ? memory.settings
                : Objects.requireNonNullElse(chosen, device.settings().heap());
    }

    /** For a program that is about to be loaded. Blocks if it is the first. */
    void addUser() {
        lockPreparing();
        try {
            if (holdMemory() == null) {
                prepare(settings(), null, this::install);
            }
        } finally {
            preparing.unlock();
        }
    }

    /** Counts one more user if the heap has memory, and returns that. */
    private synchronized @Nullable HeapMemory holdMemory() {
        programs += memory == null ? 0 : 1;
        return memory;
    }

    private synchronized void install(HeapMemory prepared) {
        memory = prepared;
        revoked = false;
        programs++;
    }

    void removeUser() {
        HeapMemory unused;
        synchronized (this) {
            if (--programs > 0) {
                return;
            }
            unused = requireNonNull(memory);
            memory = null;
        }
        unused.closeExcept(null);
    }

    /** With null, the settings stay, and so does their source. Launches that have ended must have been settled. */
    public void reset(@Nullable HeapSettings wanted) {
        lockPreparing();
        try {
            checkIdle();
            HeapMemory old = holdMemory();
            if (old == null) {
                restart(null, wanted);
                return;
            }
            try {
                old.closeExcept(prepare(
                        Objects.requireNonNullElse(wanted, old.settings), old, fresh -> restart(fresh, wanted)));
            } finally {
                removeUser();
            }
        } finally {
            preparing.unlock();
        }
    }

    /** Makes an empty heap. It is installed inside the gate, and only if no reload has moved it since it was written. */
    private HeapMemory prepare(HeapSettings settings, @Nullable HeapMemory old, Consumer<HeapMemory> install) {
        HeapMemory fresh = HeapMemory.reserve(pools, settings, old);
        try {
            while (true) {
                int resumes = device.gate().resumes();
                WorkQueue queue = queues.create(OWNER, false);
                try {
                    fresh.write(queue, pools);
                } finally {
                    queue.close();
                }
                device.enter();
                try {
                    if (resumes == device.gate().resumes()) {
                        install.accept(fresh);
                        return fresh;
                    }
                } finally {
                    device.exit();
                }
            }
        } catch (Throwable e) {
            fresh.closeExcept(old);
            throw e;
        }
    }

    private synchronized void restart(@Nullable HeapMemory fresh, @Nullable HeapSettings wanted) {
        checkIdle();
        memory = fresh;
        chosen = wanted == null ? chosen : wanted;
        revoked = false;
        counts = HeapCounts.NONE;
    }

    private synchronized void checkIdle() {
        if (launches > 0) {
            throw new OffloadException(
                    ErrorCode.BUSY,
                    "the heap of " + device.id() + " cannot be reset while a kernel that may use it is unfinished");
        }
    }

    /** For a submission that has noted its use of a program, which therefore still holds the heap. */
    synchronized HeapMemory beginLaunch() {
        assert LockRank.HEAP.allows(this);
        if (revoked) {
            throw new DeviceRemovedException(
                    ErrorCode.DEVICE_REMOVED,
                    "a forced reload has revoked the heap of " + device.id() + "; resetHeap makes a new one");
        }
        launches++;
        return requireNonNull(memory);
    }

    /** Takes in the counts that the heap had after a launch. */
    synchronized void count(HeapMemory used, HeapCounts seen) {
        counts = counts.plus(used.increase(seen));
    }

    synchronized void endLaunch() {
        launches--;
    }

    public synchronized HeapStats stats() {
        return counts.toStats(settings(), memory != null);
    }

    // The rest is for a reload, which is alone in the gate.

    /** What a reload need not copy, since it makes the heap afresh. */
    public synchronized List<Allocation> allocations() {
        return memory == null ? List.of() : List.of(memory.data, memory.control);
    }

    Optional<Obstacle> obstacle(String users, DirectCopier copier) {
        return reserved()
                .filter(current -> !current.isUntouched(copier))
                .map(current -> new Obstacle(
                        users,
                        device.id(),
                        "the device heap",
                        current.settings.bytes(),
                        "kernels have allocated on it",
                        this::revoke));
    }

    /** Makes it an empty heap at its new address. */
    public void rewrite(DirectCopier copier) {
        reserved().ifPresent(current -> current.rewrite(copier));
    }

    private synchronized Optional<HeapMemory> reserved() {
        return Optional.ofNullable(memory);
    }

    private synchronized void revoke() {
        revoked = true;
    }

    private void lockPreparing() {
        try {
            if (!preparing.tryLock()) {
                preparing.lockInterruptibly();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new OffloadException(ErrorCode.INTERRUPTED, "interrupted while waiting for the heap", e);
        }
    }
}
