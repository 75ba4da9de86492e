package org.offload4j.runtime.buffer;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.offload4j.MemoryKind;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.internal.Isolation;
import org.offload4j.runtime.device.DeviceAccess;
import org.offload4j.runtime.memory.Chunk;
import org.offload4j.spi.DeviceDriver;

/** Where a device's pools get their memory. Chunks are allocated and freed inside the gate, or by the teardown. */
final class Chunks {
    private Chunks() {}

    static LongFunction<Chunk> of(DeviceAccess device, MemoryKind kind) {
        return bytes -> kind == MemoryKind.PINNED ? new Pinned(device, bytes) : new FromDriver(device, kind, bytes);
    }

    /** A driver that does not align is asked for more, so this remembers what the driver really gave. */
    private static final class FromDriver extends Chunk {
        private final DeviceAccess device;
        private final MemoryKind kind;
        private final Consumer<DeviceDriver> free;
        private long start;
        private long asked;

        FromDriver(DeviceAccess device, MemoryKind kind, long bytes) {
            super(bytes);
            this.device = device;
            this.kind = kind;
            free = driver -> driver.free(kind, start, asked);
        }

        @Override
        protected void allocate() {
            boolean aligned = device.call(driver -> driver.alignsAllocations());
            asked = bytes() + (aligned ? 0 : DeviceDriver.ALIGNMENT);
            if (asked > device.info().memoryBytes()) {
                throw new OutOfDeviceMemoryException("more than the device has");
            }
            start = device.callLong(driver -> driver.allocate(kind, asked));
            long address = aligned ? start : (start + DeviceDriver.ALIGNMENT - 1) & -DeviceDriver.ALIGNMENT;
            moveTo(address, address);
        }

        @Override
        protected void free() {
            device.release(free);
        }
    }

    /** The runtime owns pinned pages and the driver only registers them, so they do not depend on the driver's life. */
    @SuppressWarnings("MustBeClosedChecker")
    private static final class Pinned extends Chunk {
        private static final long PAGE = 64 << 10; // the largest page of a supported CPU

        private final DeviceAccess device;
        private final Arena arena = Arena.ofShared();
        private final Consumer<DeviceDriver> unregister;

        /** It has no scope, so nothing that a driver does can keep the arena from closing. */
        private MemorySegment pages = MemorySegment.NULL;

        /** The drivers that have not let go of the pages. A device may still write to them, so they are then never freed. */
        private int registrations;

        Pinned(DeviceAccess device, long bytes) {
            super(bytes);
            this.device = device;
            unregister = driver -> {
                driver.unregister(pages);
                registrations--;
            };
        }

        @Override
        protected void allocate() {
            if (pages.byteSize() == 0) {
                pages = allocatePages();
            }
            moveTo(device.callLong(driver -> driver.register(pages)), pages.address());
            registrations++;
        }

        private MemorySegment allocatePages() {
            // The kernel would grant more, and then kill the process when the pages are touched.
            if (bytes() > HostMemory.availableBytes()) {
                throw new OutOfDeviceMemoryException("more than the host has available");
            }
            try {
                long whole = Math.ceilDiv(bytes(), PAGE) * PAGE;
                MemorySegment segment = device.call(driver -> driver) instanceof Isolation.Child child
                        ? child.allocatePages(whole, arena)
                        : arena.allocate(whole, PAGE);
                return MemorySegment.ofAddress(segment.address()).reinterpret(segment.byteSize());
            } catch (OutOfMemoryError e) {
                throw new OutOfDeviceMemoryException("the host is out of memory");
            }
        }

        @Override
        protected void free() {
            device.release(unregister);
        }

        @Override
        protected void discard() {
            if (registrations == 0) {
                arena.close();
            }
        }
    }
}
