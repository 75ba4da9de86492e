package org.offload4j.host;

import static java.util.Objects.requireNonNull;

import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceInfo;
import org.offload4j.ErrorCode;
import org.offload4j.MemoryKind;
import org.offload4j.OffloadException;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.DriverProgram;
import org.offload4j.spi.DriverQueue;

/** The CPUs as a device. Its memory is mapped apart from the caller's, so a missing copy shows here as on a GPU. */
public final class HostDevice implements DeviceDriver {
    private final DeviceInfo info;
    private final int mostWorkers;
    private final Consumer<Thread> starter;
    private final AtomicLong allocated = new AtomicLong();
    private @Nullable Threads threads;

    private record Threads(Supervisor supervisor, Workers workers, Helpers helpers) {}

    public HostDevice(DeviceInfo info) {
        this(info, defaultWorkers(info), Thread::start);
    }

    HostDevice(DeviceInfo info, int mostWorkers, Consumer<Thread> starter) {
        this.info = info;
        this.mostWorkers = mostWorkers;
        this.starter = starter;
    }

    /** Far more than the cores can keep busy, because kernels may wait for each other. */
    static int defaultWorkers(DeviceInfo info) {
        return Math.max(256, 2 * info.computeUnits());
    }

    @Override
    public DeviceInfo info() {
        return info;
    }

    @Override
    public void init() {
        Supervisor supervisor = new Supervisor(starter);
        Workers workers = new Workers(supervisor, info.computeUnits(), mostWorkers);
        Helpers helpers = new Helpers(supervisor, info.computeUnits());
        supervisor.add(workers);
        supervisor.add(helpers);
        threads = new Threads(supervisor, workers, helpers);
    }

    @Override
    public void deinit() {
        requireNonNull(threads).supervisor().stop();
    }

    @Override
    public long allocate(MemoryKind kind, long bytes) {
        // Linux would promise more than it has, and kill the process later.
        long address = allocated.addAndGet(bytes) <= info.memoryBytes() ? Libc.map(bytes) : -1;
        if (address == -1) {
            allocated.addAndGet(-bytes);
            throw new OutOfDeviceMemoryException("the host has no room for " + bytes + " bytes");
        }
        return address;
    }

    @Override
    public void free(MemoryKind kind, long address, long bytes) {
        if (!Libc.unmap(address, bytes)) {
            throw new OffloadException(ErrorCode.BACKEND_FAILURE, "munmap failed");
        }
        allocated.addAndGet(-bytes);
    }

    @Override
    public boolean reaches(long address, long bytes) {
        return true;
    }

    @Override
    public OptionalLong freeMemory() {
        return OptionalLong.of(Math.max(0, info.memoryBytes() - allocated.get()));
    }

    @Override
    public DriverQueue createQueue(boolean timed) {
        Threads shared = requireNonNull(threads);
        return new HostQueue(shared.workers(), shared.helpers(), info.computeUnits(), timed);
    }

    @Override
    public DriverProgram load(byte[] image) {
        return HostProgram.load(image);
    }
}
