package org.offload4j.isolation.child;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceInfo;
import org.offload4j.DeviceLostException;
import org.offload4j.ErrorCode;
import org.offload4j.MemoryKind;
import org.offload4j.OffloadException;
import org.offload4j.Parameter;
import org.offload4j.internal.Failures;
import org.offload4j.internal.Lease;
import org.offload4j.isolation.link.Control;
import org.offload4j.isolation.link.Pipe;
import org.offload4j.isolation.link.SharedMemory;
import org.offload4j.spi.ArgumentLayout;
import org.offload4j.spi.BuiltKernel;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.DriverProgram;
import org.offload4j.spi.DriverQueue;

/** Passes the parent's calls to the backend. The runtime has checked them, and keeps their order. */
final class Server implements Control {
    private static final int PAGE = 4096;

    private record OpenProgram(DriverProgram program, List<Long> kernels) {}

    private final long parent;
    private final Pipe pipe;
    private final Guard guard;
    private final AtomicLong ids = new AtomicLong();
    private final Map<Long, Pump> queues = new ConcurrentHashMap<>();
    private final Map<Long, OpenProgram> programs = new ConcurrentHashMap<>();
    private final Map<Long, DriverKernel> kernels = new ConcurrentHashMap<>();
    private volatile @Nullable HostedBackend backend;
    private volatile @Nullable Lease lease;

    Server(long parent, Pipe pipe, Guard guard) {
        this.parent = parent;
        this.pipe = pipe;
        this.guard = guard;
    }

    void wake(long queue) {
        Optional.ofNullable(queues.get(queue)).ifPresent(Pump::wake);
    }

    @Override
    public Backend open(Map<String, String> properties, Map<String, String> headers, SharedMemory crash) {
        crash.mapFrom(parent);
        guard.noteCrashesIn(crash);
        System.getProperties().putAll(properties);
        HostedBackend hosted = new HostedBackend(headers);
        Lease started = hosted.start();
        backend = hosted;
        lease = started;
        return new Backend(
                started.unavailable(),
                started.notes(),
                started.devices().stream().map(device -> offer(started, device)).toList());
    }

    private static Offered offer(Lease lease, DeviceDriver device) {
        DeviceInfo info = device.info();
        boolean direct = false;
        if (info.type() == DeviceInfo.Type.CPU) {
            lease.initialise(device);
            try (Arena arena = Arena.ofConfined()) {
                direct = device.reaches(arena.allocate(PAGE, PAGE).address(), PAGE);
            }
        }
        return new Offered(info, lease.rank(info).stream().boxed().findFirst(), direct);
    }

    @Override
    public void close() {
        requireNonNull(backend).stop();
    }

    @Override
    public void ping() {}

    private DeviceDriver device(int ordinal) {
        return requireNonNull(lease).devices().get(ordinal);
    }

    @Override
    public boolean init(int device) {
        requireNonNull(lease).initialise(device(device));
        return device(device).alignsAllocations();
    }

    @Override
    public void afterQueues(int device) {
        device(device).afterQueues();
    }

    @Override
    public long allocate(int device, MemoryKind kind, long bytes) {
        return device(device).allocate(kind, bytes);
    }

    @Override
    public void free(int device, MemoryKind kind, long address, long bytes) {
        device(device).free(kind, address, bytes);
    }

    @Override
    public void map(int device, SharedMemory memory) {
        memory.mapFrom(parent);
        if (!device(device).reaches(memory.address(), memory.bytes())) {
            memory.unmap();
            throw new OffloadException(ErrorCode.UNSUPPORTED, "the device cannot reach shared memory");
        }
    }

    @Override
    public void unmap(SharedMemory memory) {
        memory.unmap();
    }

    @Override
    public long register(int device, SharedMemory pages) {
        pages.mapFrom(parent);
        try {
            return device(device).register(pages.segment());
        } catch (RuntimeException e) {
            unmap(pages);
            throw e;
        }
    }

    @Override
    public void unregister(int device, SharedMemory pages) {
        device(device).unregister(pages.segment());
        unmap(pages);
    }

    @Override
    public Optional<Long> freeMemory(int device) {
        return device(device).freeMemory().stream().boxed().findFirst();
    }

    @Override
    public boolean canFill(int ordinal, int width) {
        DeviceDriver device = device(ordinal);
        DriverQueue queue = device.createQueue(false);
        try {
            long memory = device.allocate(MemoryKind.DEVICE, DeviceDriver.ALIGNMENT);
            try {
                boolean queued =
                        queue.fill(MemoryKind.DEVICE, (memory + width - 1) & -width, 0x0807060504030201L, width, 2);
                while (queued && queue.poll(1) < 1) {
                    LockSupport.parkNanos(10_000);
                }
                return queued;
            } finally {
                device.free(MemoryKind.DEVICE, memory, DeviceDriver.ALIGNMENT);
            }
        } finally {
            queue.destroy();
        }
    }

    @Override
    public void sizeVendorHeap(int device, long bytes) {
        device(device).sizeVendorHeap(bytes);
    }

    @Override
    public void sizeStack(int device, long bytes) {
        device(device).sizeStack(bytes);
    }

    @Override
    public long createQueue(int device, boolean timed, SharedMemory ring) {
        long id = ids.incrementAndGet();
        DriverQueue queue = device(device).createQueue(timed);
        // From here on a failure would leave the driver's queue to no one, so it ends the process.
        try {
            ring.mapFrom(parent);
            queues.put(id, Pump.start(id, new HostedQueue(queue, timed, kernels), ring, pipe, queues));
        } catch (RuntimeException | Error e) {
            throw new DeviceLostException("a queue could not be served: " + Failures.describe(e));
        }
        return id;
    }

    @Override
    public long durationNanos(long queue, long operation) {
        return requireNonNull(queues.get(queue)).queue.locked(driver -> driver.durationNanos(operation));
    }

    @Override
    public long nanosBetween(long queue, long earlier, long later) {
        return requireNonNull(queues.get(queue)).queue.locked(driver -> driver.nanosBetween(earlier, later));
    }

    @Override
    public void destroy(long queue) {
        requireNonNull(queues.remove(queue)).stop();
    }

    @Override
    public Loaded load(int device, byte[] image) {
        DriverProgram program = device(device).load(image);
        long id = ids.incrementAndGet();
        programs.put(id, new OpenProgram(program, new ArrayList<>()));
        return new Loaded(id, program.buildLog());
    }

    private OpenProgram program(long id) {
        return requireNonNull(programs.get(id));
    }

    @Override
    public List<BuiltKernel> builtKernels(long program) {
        return program(program).program().builtKernels();
    }

    @Override
    public Found kernel(long program, String symbol, List<Parameter> parameters, ArgumentLayout layout) {
        DriverKernel kernel = program(program).program().kernel(symbol, parameters, layout);
        long id = ids.incrementAndGet();
        kernels.put(id, kernel);
        program(program).kernels().add(id);
        return new Found(id, kernel.limits(), kernel.takesAggregates());
    }

    @Override
    public long global(long program, String symbol) {
        return program(program).program().global(symbol);
    }

    @Override
    public void unload(long id) {
        OpenProgram program = requireNonNull(programs.remove(id));
        program.kernels().forEach(kernels::remove);
        program.program().unload();
    }
}
