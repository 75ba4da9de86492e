package org.offload4j.runtime.core;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.offload4j.MemoryKind;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.runtime.memory.Chunk;
import org.offload4j.runtime.memory.ChunkSource;
import org.offload4j.spi.DeviceDriver;

/** Where a device's pools get their memory. These run inside the gate, or in the teardown. */
final class ChunkSources {
    private ChunkSources() {}

    static ChunkSource of(DeviceSlot slot, MemoryKind kind) {
        return kind == MemoryKind.PINNED ? new Pinned(slot) : new FromDriver(slot, kind, new ConcurrentHashMap<>());
    }

    /** A driver that does not align is asked for more, so {@code given} remembers what it really gave. */
    private record FromDriver(DeviceSlot slot, MemoryKind kind, Map<Chunk, Given> given) implements ChunkSource {
        private record Given(long address, long bytes) {}

        @Override
        public void fill(Chunk chunk) {
            boolean aligned = slot.driver().alignsAllocations();
            long asked = chunk.bytes() + (aligned ? 0 : DeviceDriver.ALIGNMENT);
            if (asked > slot.info().memoryBytes()) {
                throw new OutOfDeviceMemoryException("more than the device has");
            }
            long start = slot.driver().allocate(kind, asked);
            long address = aligned ? start : (start + DeviceDriver.ALIGNMENT - 1) & -DeviceDriver.ALIGNMENT;
            chunk.moveTo(address, address);
            given.put(chunk, new Given(start, asked));
        }

        @Override
        public void vacate(Chunk chunk) {
            Given whole = requireNonNull(given.remove(chunk));
            slot.dispose(() -> slot.driver().free(kind, whole.address(), whole.bytes()));
        }
    }

    /** The runtime owns pinned pages and the driver only registers them, so they do not depend on the driver's life. */
    @SuppressWarnings("MustBeClosedChecker")
    private static final class Pinned implements ChunkSource {
        private static final long PAGE = 64 << 10; // the largest page of a supported CPU

        /** The driver gets a segment with no scope, so nothing that it does can keep the arena from closing. */
        private record Pages(Arena arena, MemorySegment unscoped) {}

        private final DeviceSlot slot;
        private final Map<Chunk, Pages> pages = new ConcurrentHashMap<>();

        /** A driver has not let go of these, so a device may still write to them, and they are never freed. */
        private final Set<Chunk> stuck = ConcurrentHashMap.newKeySet();

        Pinned(DeviceSlot slot) {
            this.slot = slot;
        }

        @Override
        public void fill(Chunk chunk) {
            DeviceDriver driver = slot.driver();
            Pages kept = pages.get(chunk);
            Pages own = kept != null ? kept : allocate(chunk.bytes());
            try {
                chunk.moveTo(driver.register(own.unscoped()), own.unscoped().address());
            } catch (RuntimeException e) {
                if (kept == null) {
                    own.arena().close();
                }
                throw e;
            }
            pages.put(chunk, own);
        }

        private static Pages allocate(long bytes) {
            // The kernel would grant more, and then kill the process when the pages are touched.
            if (bytes > HostMemory.availableBytes()) {
                throw new OutOfDeviceMemoryException("more than the host has available");
            }
            Arena arena = Arena.ofShared();
            try {
                MemorySegment segment = arena.allocate(Math.ceilDiv(bytes, PAGE) * PAGE, PAGE);
                return new Pages(
                        arena, MemorySegment.ofAddress(segment.address()).reinterpret(segment.byteSize()));
            } catch (OutOfMemoryError e) {
                arena.close();
                throw new OutOfDeviceMemoryException("the host is out of memory");
            }
        }

        @Override
        public void vacate(Chunk chunk) {
            boolean first = stuck.add(chunk);
            slot.dispose(() -> {
                slot.driver().unregister(requireNonNull(pages.get(chunk)).unscoped());
                if (first) {
                    stuck.remove(chunk);
                }
            });
        }

        @Override
        public void discard(Chunk chunk) {
            Pages own = requireNonNull(pages.remove(chunk));
            if (!stuck.remove(chunk)) {
                own.arena().close();
            }
        }
    }
}
