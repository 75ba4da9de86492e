package org.offload4j.testbackend.control;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.offload4j.Capability;
import org.offload4j.DeviceInfo;
import org.offload4j.MemoryKind;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.DriverProgram;
import org.offload4j.spi.DriverQueue;

/** Checks a device's calls, and lists what it has made. */
final class DevicePart extends Part {
    private record Range(MemoryKind kind, long address, long bytes) {
        static Range of(Object[] arguments) {
            return arguments[0] instanceof MemorySegment pages
                    ? new Range(MemoryKind.PINNED, pages.address(), pages.byteSize())
                    : new Range((MemoryKind) arguments[0], (long) arguments[1], (long) arguments[2]);
        }
    }

    private record Memory(Range range, Held held) {}

    final Set<QueuePart> queues = new HashSet<>();
    final Set<ProgramPart> programs = new HashSet<>();

    private final NavigableMap<Long, Memory> memory = new TreeMap<>();

    /** The ranges of the process's own memory that the device has agreed to. They are never given back. */
    private final Set<Range> reached = new HashSet<>();
    /** As the runtime last heard it, which is what the device then lives up to. */
    private volatile DeviceInfo info;

    private long allocatedBytes;
    private boolean initialised;
    private boolean ended;

    DevicePart(PluginPart plugin, String id, DeviceDriver real) {
        super(plugin, id, real);
        info = real.info();
    }

    boolean isInitialised() {
        return initialised && !ended;
    }

    void requireCapability(Capability capability, String call) {
        require(info.capabilities().contains(capability), call, "the device lacks " + capability);
    }

    /** The memory or the program that holds a range of addresses, if any does. */
    List<Held> holdersOf(long address, long bytes) {
        Map.Entry<Long, Memory> below = memory.floorEntry(address);
        if (below != null
                && address + bytes <= below.getKey() + below.getValue().range().bytes()) {
            return List.of(below.getValue().held());
        }
        if (reached.stream()
                .anyMatch(range -> range.address() <= address && address + bytes <= range.address() + range.bytes())) {
            return List.of(new Held("a wrapped segment"));
        }
        return programs.stream()
                .filter(program -> program.mayHold(address))
                .map(program -> program.held)
                .toList();
    }

    @Override
    void checkAlive(String call) {
        plugin.checkAlive(call, target);
        require(!ended, call, "the device has been deinitialised");
        switch (call) {
            case "DeviceDriver.info" -> {}
            case "DeviceDriver.init" -> require(!initialised, call, "the device is already initialised");
            default -> require(initialised, call, "the device is not initialised");
        }
    }

    @Override
    @Nullable
    Object around(Call call) throws Exception {
        switch (call.name()) {
            case "DeviceDriver.info" -> {
                info = (DeviceInfo) requireNonNull(call.proceed());
                return info;
            }
            case "DeviceDriver.deinit" -> {
                try {
                    return call.proceed();
                } finally {
                    end();
                }
            }
            case "DeviceDriver.free", "DeviceDriver.unregister" -> {
                synchronized (plugin) {
                    find(call.name(), call.arguments()).held().offered = true;
                }
            }
            default -> {}
        }
        return call.proceed();
    }

    @Override
    @Nullable
    Object passOn(Method method, Object[] arguments) throws Exception {
        return switch (method.getName()) {
            case "allocate" -> allocate((MemoryKind) arguments[0], (long) arguments[1]);
            case "free", "unregister" -> {
                release(nameOf(method), arguments).awaitRealWork();
                yield super.passOn(method, arguments);
            }
            case "freeMemory" -> freeMemory();
            // The real device would wait for ever for the threads of a busy queue.
            case "deinit" -> end() ? super.passOn(method, arguments) : null;
            default -> adopt(method.getName(), arguments, super.passOn(method, arguments));
        };
    }

    private @Nullable Object adopt(String method, Object[] arguments, @Nullable Object made) {
        synchronized (plugin) {
            switch (method) {
                case "init" -> initialised = true;
                case "register" -> add(Range.of(arguments));
                case "reaches" -> reached.add(new Range(MemoryKind.SHARED, (long) arguments[0], (long) arguments[1]));
                case "createQueue" -> {
                    QueuePart queue = new QueuePart(this, (DriverQueue) requireNonNull(made));
                    queues.add(queue);
                    return queue.as(DriverQueue.class);
                }
                case "load" -> {
                    ProgramPart program = new ProgramPart(this, requireNonNull(made));
                    programs.add(program);
                    return program.as(DriverProgram.class);
                }
                default -> {}
            }
            return made;
        }
    }

    private long allocate(MemoryKind kind, long bytes) {
        String call = "DeviceDriver.allocate";
        synchronized (plugin) {
            require(kind != MemoryKind.PINNED, call, "pinned memory is registered, not allocated");
            require(bytes > 0 && bytes % DeviceDriver.ALIGNMENT == 0, call, bytes + " is not a size to allocate");
            if (kind == MemoryKind.SHARED) {
                requireCapability(Capability.SHARED_MEMORY, call);
            }
            if (bytes > info.memoryBytes() - allocatedBytes) {
                throw new OutOfDeviceMemoryException(target + " has no room for " + bytes + " bytes");
            }
            long address = ((DeviceDriver) real).allocate(kind, bytes);
            allocatedBytes += bytes;
            add(new Range(kind, address, bytes));
            return address;
        }
    }

    private OptionalLong freeMemory() {
        synchronized (plugin) {
            return OptionalLong.of(info.memoryBytes() - allocatedBytes);
        }
    }

    private void add(Range range) {
        memory.put(
                range.address(), new Memory(range, new Held(range.bytes() + " bytes of " + range.kind() + " memory")));
    }

    private Memory find(String call, Object[] arguments) {
        Range range = Range.of(arguments);
        Memory found = memory.get(range.address());
        require(found != null && found.range().equals(range), call, "no such memory is live");
        return requireNonNull(found);
    }

    private Held release(String call, Object[] arguments) {
        synchronized (plugin) {
            Memory found = find(call, arguments);
            found.held().release(this, call);
            memory.remove(found.range().address());
            allocatedBytes -= found.range().kind() == MemoryKind.PINNED
                    ? 0
                    : found.range().bytes();
            return found.held();
        }
    }

    /** Reports the leaks, once, and returns whether there were none. */
    private boolean end() {
        synchronized (plugin) {
            List<Held> leaks = Stream.of(
                            queues.stream().map(queue -> queue.held),
                            programs.stream().map(program -> program.held),
                            memory.values().stream().map(Memory::held))
                    .flatMap(some -> some)
                    .filter(held -> !held.offered)
                    .toList();
            if (!ended) {
                leaks.forEach(held -> plugin.report("DeviceDriver.deinit", target, "still live: " + held.description));
            }
            ended = true;
            return leaks.isEmpty();
        }
    }
}
