package org.offload4j.runtime.buffer;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.offload4j.MemoryKind;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.internal.Failures;
import org.offload4j.runtime.concurrent.Backoff;
import org.offload4j.runtime.device.DeviceAccess;
import org.offload4j.runtime.device.Errors;
import org.offload4j.runtime.memory.Block;
import org.offload4j.runtime.memory.DriverUsage;
import org.offload4j.runtime.memory.MemoryPool;
import org.offload4j.runtime.queue.Cleanup;
import org.offload4j.runtime.queue.Sweeper;

/** A device's pools, one for each kind of memory. When memory is short, this releases the cache and waits for pending frees. */
public final class DevicePools {
    /** Each pool keeps at most this much idle, and no more than a quarter of the device's memory. */
    private static final long IDLE_LIMIT = 1L << 30;

    /** Beyond any machine, and far enough from overflow that sizes can be rounded up. */
    static final long IMPOSSIBLE_SIZE = 1L << 60;

    final DeviceAccess device;
    final Sweeper sweeper;

    /** The allocations that are closed, and wait for queued work or for the use of a segment to end. */
    final Set<Allocation> pending = ConcurrentHashMap.newKeySet();

    /** The arenas of users' segments. An entry changes only under its allocation's monitor. */
    final Map<Allocation, Arena> views = new ConcurrentHashMap<>();

    private final DriverUsage usage = new DriverUsage();
    private final MemoryPool[] pools;
    private final LongSupplier liveBytes;

    /** {@code liveBytes} is for messages. */
    public DevicePools(DeviceAccess device, Sweeper sweeper, LongSupplier liveBytes) {
        this.device = device;
        this.sweeper = sweeper;
        this.liveBytes = liveBytes;
        long idleLimit = Math.min(IDLE_LIMIT, device.info().memoryBytes() / 4);
        pools = Arrays.stream(MemoryKind.values())
                .map(kind -> new MemoryPool(Chunks.of(device, kind), usage, idleLimit))
                .toArray(MemoryPool[]::new);
        applyThreshold();
    }

    /** For a change of the settings. Only idle memory goes. */
    public void followThreshold() {
        if (applyThreshold()) {
            sweeper.runQuietly(new Cleanup() {
                @Override
                protected boolean tryCleanUp() {
                    trimPools();
                    return true;
                }
            });
        }
    }

    private synchronized boolean applyThreshold() {
        boolean lower = false;
        for (MemoryPool pool : pools) {
            lower |= pool.poolUpTo(device.settings().poolThreshold());
        }
        return lower;
    }

    @SuppressWarnings("EnumOrdinal")
    MemoryPool pool(MemoryKind kind) {
        return pools[kind.ordinal()];
    }

    /** Allocates for the runtime itself, with no owner. */
    public Allocation allocate(MemoryKind kind, long bytes) {
        Allocation allocation = new Allocation(this, kind, bytes, false);
        allocation.block = take(kind, bytes);
        return allocation;
    }

    /** Takes a block, unless the size is 0. */
    @Nullable
    Block take(MemoryKind kind, long bytes) {
        if (bytes > IMPOSSIBLE_SIZE) {
            throw outOfMemory(kind, bytes);
        }
        // A cached block needs no driver, and so no gate. If the device goes meanwhile, the buffer is revoked like any
        // other.
        device.checkUsable();
        if (bytes == 0) {
            return null;
        }
        Block cached = pool(kind).takeCached(bytes);
        Block block = cached != null ? cached : tryTake(pool(kind), bytes);
        return block != null ? block : takeWhenShort(kind, bytes);
    }

    private @Nullable Block tryTake(MemoryPool pool, long bytes) {
        device.enter();
        try {
            Block block = pool.reuse(bytes);
            if (block == null && !pending.isEmpty()) {
                sweeper.sweepSome();
                block = pool.reuse(bytes);
            }
            return block != null ? block : pool.grow(bytes);
        } catch (OutOfDeviceMemoryException e) {
            return null;
        } finally {
            device.exit();
        }
    }

    /** Releases the cache and tries again, once now and once more each time that a pending free has come through. */
    private Block takeWhenShort(MemoryKind kind, long bytes) {
        boolean couldFit = kind == MemoryKind.PINNED || bytes <= device.info().memoryBytes();
        // A read into a segment may never end.
        List<Allocation> awaited = new ArrayList<>(couldFit ? pending : Set.of());
        awaited.removeIf(views::containsKey);
        while (true) {
            trim();
            try {
                return device.insideGate(() -> pool(kind).squeeze(bytes));
            } catch (OutOfDeviceMemoryException e) {
                if (awaited.isEmpty()) {
                    throw outOfMemory(kind, bytes);
                }
            }
            awaitFrees(() -> awaited.removeIf(allocation -> !pending.contains(allocation)));
        }
    }

    /** Blocks, and lets pending frees through, until a condition holds. */
    void awaitFrees(BooleanSupplier enough) {
        Backoff wait = new Backoff();
        while (!enough.getAsBoolean()) {
            Errors.checkInterrupt("waiting for memory");
            if (device.gate().hasGivenUpOn(wait)) {
                throw device.removed();
            }
            wait.pause();
            device.enter();
            try {
                sweeper.sweep();
            } finally {
                device.exit();
            }
        }
    }

    private OutOfDeviceMemoryException outOfMemory(MemoryKind kind, long bytes) {
        return new OutOfDeviceMemoryException("%s is out of %s memory: %d bytes requested, %d live, %d cached"
                .formatted(
                        device.id(), kind.name().toLowerCase(Locale.ROOT), bytes, liveBytes.getAsLong(), idleBytes()));
    }

    /** Gives idle memory back to the driver, and returns its size. */
    public long trim() {
        return device.insideGate(() -> {
            sweeper.catchUp();
            return trimPools();
        });
    }

    /** Inside the gate. */
    public long trimPools() {
        Failures failures = new Failures();
        long bytes = Arrays.stream(pools).mapToLong(pool -> pool.trim(failures)).sum();
        failures.throwIfAny("trimming " + device.id());
        return bytes;
    }

    public long pendingBytes() {
        return pending.stream().mapToLong(Allocation::bytes).sum();
    }

    public long idleBytes() {
        return Arrays.stream(pools).mapToLong(MemoryPool::idleBytes).sum();
    }

    public DriverUsage.Snapshot usage() {
        return usage.snapshot();
    }

    // The rest is for a teardown or a reload.

    /** Ends users' segments, and returns false if a native call or I/O is still using one. */
    public boolean closeViews() {
        views.keySet().forEach(Allocation::closeView);
        return views.isEmpty();
    }

    /** What a reload has to copy. Pinned pages are the runtime's own, and stay where they are. */
    public Stream<Region> regions(List<Allocation> ignored) {
        List<Block> blocks = ignored.stream()
                .flatMap(allocation -> Stream.ofNullable(allocation.block))
                .toList();
        return Stream.of(MemoryKind.DEVICE, MemoryKind.SHARED)
                .flatMap(kind -> pool(kind).usedSpans(blocks).stream()
                        .map(span -> new Region(kind, span.bytes(), span::address)));
    }

    /** Gives the driver all its memory back. Pools that are kept can {@link #rebind}. */
    public void unbind(boolean kept, Failures failures) {
        for (MemoryPool pool : pools) {
            if (kept) {
                pool.unbind(failures);
            } else {
                pool.destroy(failures);
            }
        }
        if (!kept) {
            pending.clear();
        }
    }

    public void rebind() {
        for (MemoryPool pool : pools) {
            pool.rebind();
        }
    }
}
