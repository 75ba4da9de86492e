package org.offload4j.runtime.core;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.offload4j.MemoryKind;
import org.offload4j.MemoryStats;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.internal.Failures;
import org.offload4j.runtime.concurrent.Backoff;
import org.offload4j.runtime.memory.Block;
import org.offload4j.runtime.memory.DriverUsage;
import org.offload4j.runtime.memory.MemoryPool;

/** A device's pools, with what has to happen around them: waiting when memory is short, statistics and teardown. */
final class DeviceMemory {
    /** Each pool keeps at most this much idle, and no more than a quarter of the device's memory. */
    private static final long IDLE_LIMIT = 1L << 30;
    /** Beyond any machine, and far enough from overflow that sizes can be rounded up. */
    private static final long IMPOSSIBLE_SIZE = 1L << 60;

    final DeviceSlot slot;

    /** Closed, and waiting for queued work. */
    final Set<Allocation> pending = ConcurrentHashMap.newKeySet();
    /** Those of which a user has a segment. */
    final Set<Allocation> viewed = ConcurrentHashMap.newKeySet();

    private final Map<String, Account> accounts = new ConcurrentHashMap<>();
    private final DriverUsage usage = new DriverUsage();
    private final MemoryPool[] pools;

    DeviceMemory(DeviceSlot slot, long deviceBytes) {
        this.slot = slot;
        long idleLimit = Math.min(IDLE_LIMIT, deviceBytes / 4);
        pools = Arrays.stream(MemoryKind.values())
                .map(kind -> new MemoryPool(ChunkSources.of(slot, kind), usage, idleLimit))
                .toArray(MemoryPool[]::new);
        applyThreshold();
    }

    /** For a change of the settings. Only idle memory goes. */
    void followThreshold() {
        if (applyThreshold()) {
            slot.cleanUp(() -> slot.backend.sweeper.attempt(() -> {
                Failures failures = new Failures();
                trimPools(failures);
                failures.throwIfAny("trimming " + slot.id());
            }));
        }
    }

    private synchronized boolean applyThreshold() {
        boolean lower = false;
        for (MemoryPool pool : pools) {
            lower |= pool.poolUpTo(slot.backend.runtime.settings().poolThreshold());
        }
        return lower;
    }

    @SuppressWarnings("EnumOrdinal")
    MemoryPool pool(MemoryKind kind) {
        return pools[kind.ordinal()];
    }

    /** An owner's scopes share its account. */
    Account accountOf(String owner) {
        return accounts.computeIfAbsent(
                owner.substring(0, (owner + "/").indexOf('/')), root -> new Account(root, this));
    }

    private Stream<Ledger> ledgers() {
        return accounts.values().stream().flatMap(account -> account.ledgers.stream());
    }

    /** Takes a block for a positive size. */
    Block take(MemoryKind kind, long bytes) {
        if (bytes > IMPOSSIBLE_SIZE) {
            throw outOfMemory(kind, bytes);
        }
        // A cached block involves no driver, so it needs no gate. If the device goes meanwhile, the buffer is born
        // revoked.
        slot.checkUsable();
        Block cached = pool(kind).takeCached(bytes);
        Block block = cached != null ? cached : tryTake(pool(kind), bytes);
        return block != null ? block : takeWhenShort(kind, bytes);
    }

    private @Nullable Block tryTake(MemoryPool pool, long bytes) {
        slot.enter();
        try {
            Block block = pool.reuse(bytes);
            if (block == null && !pending.isEmpty()) {
                slot.backend.sweeper.sweep();
                block = pool.reuse(bytes);
            }
            return block != null ? block : pool.grow(bytes);
        } catch (OutOfDeviceMemoryException e) {
            return null;
        } catch (RuntimeException e) {
            throw slot.failure(e);
        } finally {
            slot.exit();
        }
    }

    /** Releases the cache and tries again, once now and once more each time that a pending free has come through. */
    private Block takeWhenShort(MemoryKind kind, long bytes) {
        boolean couldFit = kind == MemoryKind.PINNED || bytes <= slot.info().memoryBytes();
        List<Allocation> awaited = new ArrayList<>(couldFit ? pending : Set.of());
        while (true) {
            trim();
            try {
                return slot.call(driver -> pool(kind).squeeze(bytes));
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
            if (slot.backend.hasGivenUpOn(wait)) {
                throw slot.removed();
            }
            wait.pause();
            sweep();
        }
    }

    private OutOfDeviceMemoryException outOfMemory(MemoryKind kind, long bytes) {
        MemoryStats stats = stats();
        return new OutOfDeviceMemoryException("%s is out of %s memory: %d bytes requested, %d live, %d cached"
                .formatted(
                        slot.id(),
                        kind.name().toLowerCase(Locale.ROOT),
                        bytes,
                        stats.liveBytes(),
                        stats.cachedBytes()));
    }

    private void sweep() {
        slot.enter();
        try {
            slot.backend.sweeper.sweep();
        } finally {
            slot.exit();
        }
    }

    long trim() {
        slot.enter();
        try {
            slot.backend.sweeper.catchUp();
            Failures failures = new Failures();
            long bytes = trimPools(failures);
            failures.throwIfAny("trimming " + slot.id());
            return bytes;
        } finally {
            slot.exit();
        }
    }

    long trimPools(Failures failures) {
        return Arrays.stream(pools).mapToLong(pool -> pool.trim(failures)).sum();
    }

    MemoryStats stats() {
        slot.settleLaunches();
        if (!slot.enterEvenIfLost()) {
            throw slot.removed();
        }
        OptionalLong driverFree;
        try {
            slot.backend.sweeper.catchUp();
            // Looking must not wake a device, which can cost seconds and much memory.
            driverFree = slot.isAwake() ? slot.driver().freeMemory() : OptionalLong.empty();
        } catch (RuntimeException e) {
            throw slot.failure(e);
        } finally {
            slot.exit();
        }
        Map<String, MemoryStats.Owner> owners = new TreeMap<>();
        ledgers()
                .map(Ledger::total)
                .filter(owner -> owner.peakBytes() > 0)
                .forEach(owner -> owners.merge(owner.name(), owner, DeviceMemory::sum));
        DriverUsage.Snapshot driver = usage.snapshot();
        return new MemoryStats(
                owners.values().stream()
                        .mapToLong(MemoryStats.Owner::liveBuffers)
                        .sum(),
                owners.values().stream().mapToLong(MemoryStats.Owner::liveBytes).sum(),
                pending.stream().mapToLong(Allocation::bytes).sum(),
                Arrays.stream(pools).mapToLong(MemoryPool::idleBytes).sum(),
                driver.bytes(),
                driver.peakBytes(),
                driver.allocations(),
                driver.frees(),
                driverFree,
                List.copyOf(owners.values()),
                slot.heap.stats());
    }

    private static MemoryStats.Owner sum(MemoryStats.Owner a, MemoryStats.Owner b) {
        return new MemoryStats.Owner(
                a.name(),
                a.liveBuffers() + b.liveBuffers(),
                a.liveBytes() + b.liveBytes(),
                a.peakBytes() + b.peakBytes());
    }

    /** Ends users' segments for the teardown, and returns false if a native call is still using one. */
    boolean closeViews() {
        viewed.forEach(Allocation::closeView);
        return viewed.isEmpty();
    }

    DriverUsage.Snapshot usage() {
        return usage.snapshot();
    }

    /** What a reload has to copy. Pinned pages are the runtime's own, and stay where they are. */
    Stream<Region> regions(List<Block> ignored) {
        return Stream.of(MemoryKind.DEVICE, MemoryKind.SHARED)
                .flatMap(kind -> pool(kind).usedSpans(ignored).stream()
                        .map(span -> new Region(kind, span.bytes(), span::address)));
    }

    Stream<Obstacle> obstacles() {
        return ledgers()
                .flatMap(ledger -> ledger.open().stream()
                        .flatMap(allocation -> allocation.whyFixed().stream()
                                .map(why -> new Obstacle(
                                        ledger.owner(),
                                        slot.id(),
                                        "a buffer",
                                        allocation.bytes(),
                                        why,
                                        allocation::revoke))));
    }

    void vacate(Failures failures) {
        for (MemoryPool pool : pools) {
            pool.vacate(failures);
        }
    }

    void refill() {
        for (MemoryPool pool : pools) {
            pool.refill();
        }
    }

    void destroy(Failures failures) {
        for (MemoryPool pool : pools) {
            pool.destroy(failures);
        }
        pending.clear();
        accounts.clear();
    }
}
