package org.offload4j.isolation.parent;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.offload4j.Capability;
import org.offload4j.DeviceInfo;
import org.offload4j.MemoryKind;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.internal.Isolation;
import org.offload4j.isolation.link.Control;
import org.offload4j.isolation.link.Posix;
import org.offload4j.isolation.link.Ring;
import org.offload4j.isolation.link.SharedMemory;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.DriverProgram;
import org.offload4j.spi.DriverQueue;

/**
 * A device in the child. If it works on the process's own memory, as the host does, its buffers are shared memory, which
 * the parent reads and writes itself. Any other device is reached through pinned pages.
 */
final class ProxyDevice implements DeviceDriver, Isolation.Child {
    /** The driver's own allocation is never touched. It is made so that the driver keeps its limit and its count. */
    private record Chunk(SharedMemory memory, long reservation) {}

    final ChildProcess child;
    final boolean direct;
    private final int ordinal;
    private final DeviceInfo info;
    private final NavigableMap<Long, Chunk> chunks = new ConcurrentSkipListMap<>();
    private final Map<Integer, Boolean> fills = new ConcurrentHashMap<>();
    private volatile boolean aligns;

    ProxyDevice(ChildProcess child, int ordinal, Control.Offered offered) {
        this.child = child;
        this.ordinal = ordinal;
        direct = offered.direct();
        DeviceInfo real = offered.info();
        Set<Capability> capabilities = real.capabilities().stream()
                .filter(capability -> direct || capability != Capability.SHARED_MEMORY)
                .collect(Collectors.toSet());
        info = new DeviceInfo(
                real.name(),
                real.identity(),
                real.type(),
                real.architecture(),
                real.computeUnits(),
                real.memoryBytes(),
                capabilities);
    }

    @Override
    public DeviceInfo info() {
        return info;
    }

    @Override
    public void init() {
        aligns = child.control.init(ordinal) || direct;
    }

    @Override
    public boolean alignsAllocations() {
        return aligns;
    }

    @Override
    public void afterQueues() {
        child.release(control -> control.afterQueues(ordinal));
    }

    @Override
    public long allocate(MemoryKind kind, long bytes) {
        long address = child.control.allocate(ordinal, kind, bytes);
        try {
            return direct ? share(address, bytes) : address;
        } catch (Throwable e) {
            child.release(control -> control.free(ordinal, kind, address, bytes));
            throw e;
        }
    }

    private long share(long reservation, long bytes) {
        SharedMemory memory = SharedMemory.create(bytes);
        try {
            child.control.map(ordinal, memory);
            chunks.put(memory.address(), new Chunk(memory, reservation));
            return memory.address();
        } catch (Throwable e) {
            memory.unmap();
            throw e;
        } finally {
            memory.closeFile();
        }
    }

    @Override
    public void free(MemoryKind kind, long address, long bytes) {
        Chunk chunk = chunks.remove(address);
        if (chunk != null) {
            // The child goes first, so that the address is free on both sides once it is here.
            child.release(control -> control.unmap(chunk.memory()));
            chunk.memory().unmap();
        }
        child.release(control -> control.free(ordinal, kind, chunk == null ? address : chunk.reservation(), bytes));
    }

    /** The range as the parent sees it, unless it is the child's alone, as a global is. */
    Optional<MemorySegment> mapped(long address, long bytes) {
        return Optional.ofNullable(chunks.floorEntry(address))
                .filter(below -> Long.compareUnsigned(
                                        address - below.getKey(),
                                        below.getValue().memory().bytes() - bytes)
                                <= 0
                        && bytes <= below.getValue().memory().bytes())
                .map(_ -> Posix.memory(address, bytes));
    }

    /** To a direct device, our chunks are memory that it has not allocated. */
    MemoryKind kindInChild(MemoryKind kind) {
        return direct && kind == MemoryKind.DEVICE ? MemoryKind.SHARED : kind;
    }

    /** A queue has to answer at once, so the driver is asked once for each width. */
    boolean canFill(MemoryKind kind, int width) {
        try {
            return (direct || kind == MemoryKind.DEVICE)
                    && fills.computeIfAbsent(width, _ -> child.control.canFill(ordinal, width));
        } catch (OutOfDeviceMemoryException noRoomToTry) {
            return false;
        }
    }

    @Override
    public long register(MemorySegment pages) {
        long address = child.control.register(ordinal, PinnedPages.of(pages));
        return direct ? pages.address() : address;
    }

    @Override
    public void unregister(MemorySegment pages) {
        child.release(control -> control.unregister(ordinal, PinnedPages.of(pages)));
    }

    @Override
    public OptionalLong freeMemory() {
        return child.control.freeMemory(ordinal).stream()
                .mapToLong(bytes -> bytes)
                .findFirst();
    }

    @Override
    public DriverQueue createQueue(boolean timed) {
        SharedMemory memory = SharedMemory.create(Ring.BYTES);
        try {
            Ring ring = new Ring(memory);
            Stream.of(Ring.Counter.values()).forEach(counter -> ring.set(counter, 0));
            long id = child.control.createQueue(ordinal, timed, memory);
            ProxyQueue queue = new ProxyQueue(this, id, memory);
            child.queues.put(id, queue);
            return queue;
        } catch (Throwable e) {
            memory.unmap();
            throw e;
        } finally {
            memory.closeFile();
        }
    }

    @Override
    public DriverProgram load(byte[] image) {
        Control.Loaded loaded = child.control.load(ordinal, image);
        if (direct) {
            child.crashSite.images.put(loaded.program(), image);
        }
        return new ProxyProgram(child, loaded.program(), loaded.buildLog());
    }

    @Override
    public void sizeVendorHeap(long bytes) {
        child.control.sizeVendorHeap(ordinal, bytes);
    }

    @Override
    public void sizeStack(long bytes) {
        child.control.sizeStack(ordinal, bytes);
    }

    @Override
    public void supervise(Supplier<Duration> kernelTimeout, Consumer<String> listener) {
        child.supervise(kernelTimeout, listener);
    }

    @Override
    public void kill(String reason) {
        child.kill(reason);
    }

    @Override
    public void beginTeardown() {
        child.tearingDown = true;
    }

    @Override
    public boolean hasEnded() {
        return child.hasEnded();
    }

    @Override
    public boolean hasRunAKernel() {
        return child.hasRunAKernel();
    }

    @Override
    public MemorySegment allocatePages(long bytes, Arena arena) {
        return PinnedPages.allocate(bytes, arena);
    }
}
