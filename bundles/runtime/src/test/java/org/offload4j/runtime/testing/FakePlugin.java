package org.offload4j.runtime.testing;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.offload4j.Capability;
import org.offload4j.DeviceInfo;
import org.offload4j.MemoryKind;
import org.offload4j.Parameter;
import org.offload4j.internal.Failures;
import org.offload4j.internal.Lease;
import org.offload4j.spi.ArgumentLayout;
import org.offload4j.spi.CodeFormat;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.DriverProgram;
import org.offload4j.spi.DriverQueue;
import org.offload4j.spi.LaunchLimits;

/** A plugin with one device, whose work ends only when it is polled and not held. It lists each breach of the SPI. */
public final class FakePlugin implements Lease, DeviceDriver {
    private static final long USUAL_BYTES = 2 << 20;

    /** Zeroing new memory would take most of a sweep's time. */
    private static final Queue<MemorySegment> SPARE = new ConcurrentLinkedQueue<>();

    public final List<String> breaches = new CopyOnWriteArrayList<>();
    public final List<FakeQueue> queues = new CopyOnWriteArrayList<>();
    public final Set<DriverProgram> programs = ConcurrentHashMap.newKeySet();
    public final NavigableMap<Long, MemorySegment> memory = new ConcurrentSkipListMap<>();
    public final Map<String, Runnable> before = new ConcurrentHashMap<>();
    public volatile String identity = "fake";
    public volatile Set<Capability> capabilities = Set.of(Capability.HEAP, Capability.SHARED_MEMORY);
    public volatile boolean held;
    public volatile boolean runsInline;
    public volatile boolean released;
    private volatile MemorySegment reached = MemorySegment.NULL;

    /** Runs the hook for a call, which may throw. */
    void call(String name) {
        if (released) {
            breaches.add(name + " after the lease was returned");
        }
        before.getOrDefault(name, () -> {}).run();
    }

    MemorySegment at(long address, long bytes) {
        if (address == reached.address()) {
            return reached.asSlice(0, bytes);
        }
        var block = memory.floorEntry(address);
        if (block == null || address + bytes > block.getKey() + block.getValue().byteSize()) {
            breaches.add("use of memory that is not allocated");
            return Arena.ofAuto().allocate(bytes, 8);
        }
        return block.getValue().asSlice(address - block.getKey(), bytes);
    }

    /** What the runtime has not given back. */
    public List<Object> leftovers() {
        return Stream.of(queues, programs, memory.values())
                .<Object>flatMap(Collection::stream)
                .toList();
    }

    @Override
    public String backend() {
        return "fake";
    }

    @Override
    public List<DeviceDriver> devices() {
        return List.of(this);
    }

    @Override
    public Optional<String> unavailable() {
        return Optional.empty();
    }

    @Override
    public String notes() {
        return "";
    }

    @Override
    public List<CodeFormat> codeFormats() {
        return List.of();
    }

    @Override
    public OptionalInt rank(DeviceInfo device) {
        return OptionalInt.empty();
    }

    @Override
    public void initialise(DeviceDriver device) {
        call("init");
    }

    @Override
    public void release(Failures teardown) {
        leftovers().forEach(leak -> breaches.add("leaked " + leak));
        released = true;
    }

    @Override
    public DeviceInfo info() {
        return new DeviceInfo("fake", identity, DeviceInfo.Type.CPU, "none", 1, 1L << 30, capabilities);
    }

    @Override
    public long allocate(MemoryKind kind, long bytes) {
        call("allocate");
        MemorySegment spare = bytes == USUAL_BYTES ? SPARE.poll() : null;
        return register(spare != null ? spare : Arena.ofAuto().allocate(bytes, ALIGNMENT));
    }

    @Override
    public void free(MemoryKind kind, long address, long bytes) {
        call("free");
        MemorySegment freed = memory.remove(address);
        if (freed == null) {
            breaches.add("a double free");
        } else if (bytes == USUAL_BYTES && kind != MemoryKind.PINNED) {
            SPARE.add(freed);
        }
    }

    @Override
    public long register(MemorySegment pages) {
        memory.put(pages.address(), pages);
        return pages.address();
    }

    @Override
    public void unregister(MemorySegment pages) {
        free(MemoryKind.PINNED, pages.address(), pages.byteSize());
    }

    @Override
    public boolean reaches(long address, long bytes) {
        reached = MemorySegment.ofAddress(address).reinterpret(bytes);
        return true;
    }

    @Override
    public DriverQueue createQueue(boolean timed) {
        call("createQueue");
        FakeQueue queue = new FakeQueue(this);
        queues.add(queue);
        return queue;
    }

    @Override
    public DriverProgram load(byte[] image) {
        call("load");
        DriverProgram program = new DriverProgram() {
            @Override
            public DriverKernel kernel(String symbol, List<Parameter> parameters, ArgumentLayout layout) {
                return () -> new LaunchLimits(1, 1, 1, 1, 1, 0);
            }

            @Override
            public long global(String symbol) {
                throw new UnsupportedOperationException();
            }

            @Override
            public void unload() {
                call("unload");
                if (!programs.remove(this)) {
                    breaches.add("a double unload");
                }
            }
        };
        programs.add(program);
        return program;
    }
}
