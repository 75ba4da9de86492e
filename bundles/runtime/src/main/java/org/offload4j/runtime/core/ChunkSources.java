package org.offload4j.runtime.core;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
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

    /** A driver that does not align is asked for more, and {@code given} remembers what it really gave. */
    private record FromDriver(DeviceSlot slot, MemoryKind kind, Map<Chunk, Chunk> given) implements ChunkSource {
        @Override
        public Chunk allocate(long bytes) {
            long asked = bytes + (slot.driver().alignsAllocations() ? 0 : DeviceDriver.ALIGNMENT);
            if (asked > slot.info().memoryBytes()) {
                throw new OutOfDeviceMemoryException("more than the device has");
            }
            long start = slot.driver().allocate(kind, asked);
            long address = asked == bytes ? start : (start + DeviceDriver.ALIGNMENT - 1) & -DeviceDriver.ALIGNMENT;
            Chunk chunk = new Chunk(address, address, bytes);
            if (asked != bytes) {
                given.put(chunk, new Chunk(start, start, asked));
            }
            return chunk;
        }

        @Override
        public void free(Chunk chunk) {
            Chunk whole = Objects.requireNonNullElse(given.remove(chunk), chunk);
            slot.dispose(() -> slot.driver().free(kind, whole.address(), whole.bytes()));
        }
    }

    /** The runtime owns pinned pages and the driver only registers them, so they do not depend on the driver's life. */
    @SuppressWarnings("MustBeClosedChecker")
    private static final class Pinned implements ChunkSource {
        private static final long PAGE = 64 << 10; // the largest page of a supported CPU

        private record Pages(Arena arena, MemorySegment segment) {}

        private final DeviceSlot slot;
        private final Map<Chunk, Pages> pages = new ConcurrentHashMap<>();

        Pinned(DeviceSlot slot) {
            this.slot = slot;
        }

        @Override
        public Chunk allocate(long bytes) {
            DeviceDriver driver = slot.driver();
            // The kernel would grant more, and then kill the process when the pages are touched.
            if (bytes > availableHostBytes()) {
                throw new OutOfDeviceMemoryException("more than the host has available");
            }
            Arena arena = Arena.ofShared();
            try {
                MemorySegment segment = arena.allocate(Math.ceilDiv(bytes, PAGE) * PAGE, PAGE);
                // The driver gets no scope, so nothing that it does can keep the arena from closing.
                MemorySegment unscoped =
                        MemorySegment.ofAddress(segment.address()).reinterpret(segment.byteSize());
                Chunk chunk = new Chunk(driver.register(unscoped), segment.address(), bytes);
                pages.put(chunk, new Pages(arena, unscoped));
                return chunk;
            } catch (OutOfMemoryError e) {
                arena.close();
                throw new OutOfDeviceMemoryException("the host is out of memory");
            } catch (RuntimeException e) {
                arena.close();
                throw e;
            }
        }

        @Override
        public void free(Chunk chunk) {
            Pages freed = requireNonNull(pages.remove(chunk));
            // If the driver has not let go of the pages, a device may still write to them, so they are left.
            slot.dispose(() -> {
                slot.driver().unregister(freed.segment());
                freed.arena().close();
            });
        }

        private static long availableHostBytes() {
            try (Stream<String> lines = Files.lines(Path.of("/proc/meminfo"))) {
                return lines.filter(line -> line.startsWith("MemAvailable:"))
                        .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
                        .findFirst()
                        .orElse(Long.MAX_VALUE);
            } catch (IOException | UncheckedIOException e) {
                return Long.MAX_VALUE;
            }
        }
    }
}
