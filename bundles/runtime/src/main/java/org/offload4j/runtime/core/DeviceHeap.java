package org.offload4j.runtime.core;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceRemovedException;
import org.offload4j.ErrorCode;
import org.offload4j.HeapSettings;
import org.offload4j.HeapStats;
import org.offload4j.OffloadException;
import org.offload4j.runtime.memory.Block;

/**
 * A device's heap. It has memory while a program that uses it is loaded.
 *
 * <p>No program keeps the heap's address: each launch is handed the current one. The monitor is held only briefly, since
 * launches and releases take it inside the gate, so memory is prepared first and swapped in afterwards.
 */
final class DeviceHeap {
    private final DeviceSlot slot;
    /** What the last reset asked for, which outweighs the configuration. */
    private @Nullable HeapSettings chosen;

    private @Nullable HeapMemory memory;
    private HeapTally tally = HeapTally.NONE;
    private int programs;
    private int launches;

    /** A forced reload has emptied it behind its users' backs, so their pointers are stale. */
    private boolean revoked;

    /** Keeps two threads from each preparing a heap. It is never taken inside the gate. */
    private final ReentrantLock preparing = new ReentrantLock();

    DeviceHeap(DeviceSlot slot) {
        this.slot = slot;
    }

    /** A heap that has memory keeps its settings, whatever is configured meanwhile. */
    private synchronized HeapSettings settings() {
        return memory != null
                ? memory.settings
                : Objects.requireNonNullElse(
                        chosen, slot.backend.runtime.settings().heap());
    }

    /** For a program that is about to be loaded. Blocks if it is the first. */
    void addUser() {
        lockPreparing();
        try {
            HeapSettings wanted;
            synchronized (this) {
                if (memory != null) {
                    programs++;
                    return;
                }
                wanted = settings();
            }
            HeapMemory prepared = HeapMemory.reserve(slot, wanted);
            try {
                prepared.prepare(slot, () -> install(prepared));
            } catch (RuntimeException e) {
                prepared.closeExcept(null);
                throw e;
            }
        } finally {
            preparing.unlock();
        }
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

    /** With null, the settings stay, and so does their source. */
    void reset(@Nullable HeapSettings wanted) {
        lockPreparing();
        try {
            slot.settleLaunches();
            HeapMemory old;
            synchronized (this) {
                checkIdle();
                old = memory;
                if (old == null) {
                    restart(wanted);
                    return;
                }
                programs++; // so that the old memory stays while it is being replaced
            }
            try {
                replace(old, wanted);
            } finally {
                removeUser();
            }
        } finally {
            preparing.unlock();
        }
    }

    private void replace(HeapMemory old, @Nullable HeapSettings wanted) {
        HeapMemory fresh = old.emptied(slot, Objects.requireNonNullElse(wanted, old.settings));
        try {
            fresh.prepare(slot, () -> {
                synchronized (this) {
                    checkIdle();
                    memory = fresh;
                    restart(wanted);
                }
            });
        } catch (RuntimeException e) {
            fresh.closeExcept(old);
            throw e;
        }
        old.closeExcept(fresh);
    }

    private void restart(@Nullable HeapSettings wanted) {
        chosen = wanted == null ? chosen : wanted;
        revoked = false;
        tally = HeapTally.NONE;
    }

    private void checkIdle() {
        if (launches > 0) {
            throw new OffloadException(
                    ErrorCode.BUSY,
                    "the heap of " + slot.id() + " cannot be reset while a kernel that may use it is unfinished");
        }
    }

    /** For a submission that has noted its use of a program, which therefore still holds the heap. */
    synchronized HeapMemory beginLaunch() {
        if (revoked) {
            throw new DeviceRemovedException(
                    ErrorCode.DEVICE_REMOVED,
                    "a forced reload has revoked the heap of " + slot.id() + "; resetHeap makes a new one");
        }
        launches++;
        return requireNonNull(memory);
    }

    /** Takes in the figures that the heap had after a launch. */
    synchronized void endLaunch(HeapMemory used, HeapTally seen) {
        launches--;
        tally = tally.plus(used.news(seen));
    }

    synchronized HeapStats stats() {
        return tally.toStats(settings(), memory != null);
    }

    /** The blocks that a reload need not copy, since it makes the heap afresh. */
    synchronized List<Block> blocks() {
        return memory == null
                ? List.of()
                : Stream.of(memory.data, memory.control)
                        .flatMap(part -> part.blocks().stream())
                        .toList();
    }

    /** For a reload, which is alone in the gate. Kernels hold pointers into a heap that they have used. */
    Optional<Obstacle> obstacle(DirectCopier copier) {
        return reserved().filter(current -> !current.isUntouched(copier)).map(current -> {
            String users = slot.programs.stream()
                    .filter(program -> program.usesHeap)
                    .map(program -> program.device.owner())
                    .distinct()
                    .sorted()
                    .collect(Collectors.joining(" and "));
            return new Obstacle(
                    users,
                    slot.id(),
                    "the device heap",
                    current.settings.bytes(),
                    "kernels have allocated on it",
                    this::revoke);
        });
    }

    synchronized Optional<HeapMemory> reserved() {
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
