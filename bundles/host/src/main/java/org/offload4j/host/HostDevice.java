package org.offload4j.host;

import static java.util.Objects.requireNonNull;

import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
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
    private final AtomicLong allocated = new AtomicLong();
    private @Nullable Workers workers;

    public HostDevice(DeviceInfo info) {
        this.info = info;
    }

    @Override
    public DeviceInfo info() {
        return info;
    }

    @Override
    public void init() {
        workers = new Workers(info.computeUnits());
    }

    @Override
    public void deinit() {
        requireNonNull(workers).shutDown();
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
    public OptionalLong freeMemory() {
        return OptionalLong.of(Math.max(0, info.memoryBytes() - allocated.get()));
    }

    @Override
    public DriverQueue createQueue(boolean timed) {
        return new HostQueue(requireNonNull(workers), timed);
    }

    @Override
    public DriverProgram load(byte[] image) {
        return HostProgram.load(image);
    }
}
