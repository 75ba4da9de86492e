package org.offload4j.opencl;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;
import org.offload4j.Capability;
import org.offload4j.DeviceInfo;
import org.offload4j.MemoryKind;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.DriverProgram;
import org.offload4j.spi.DriverQueue;
import org.offload4j.spi.NativeLibrary;

/** A device in a context of its own. */
final class OpenClDevice implements DeviceDriver {
    final OpenCl cl;
    final Processor processor;

    /**
     * Whether the host may touch all the device's memory while no command does. Fine-grained blocks allow that, and on a
     * CPU they cost nothing. A copy then need not wake one of the driver's threads, which takes longer than a small copy.
     */
    final boolean hostAccess;

    private final DeviceInfo info;
    private final AtomicLong allocated = new AtomicLong();
    private volatile long context;

    OpenClDevice(OpenCl cl, Processor processor, DeviceInfo info) {
        this.cl = cl;
        this.processor = processor;
        this.info = info;
        hostAccess = info.type() == DeviceInfo.Type.CPU && info.capabilities().contains(Capability.SHARED_MEMORY);
    }

    long context() {
        return context;
    }

    @Override
    public DeviceInfo info() {
        return info;
    }

    @Override
    public void init() {
        context = DriverStacks.whileStarting(this::createContext);
    }

    private long createContext() {
        return NativeLibrary.guarded(() -> {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment properties =
                        arena.allocateFrom(JAVA_LONG, Cl.CL_CONTEXT_PLATFORM, processor.platform(), 0);
                return cl.create(
                        ClFunction.clCreateContext,
                        properties.address(),
                        1,
                        arena.allocateFrom(JAVA_LONG, processor.handle()).address(),
                        0,
                        0);
            }
        });
    }

    @Override
    public void deinit() {
        cl.call(ClFunction.clReleaseContext, context);
    }

    /** A driver need not align to more than its largest type, which has 128 bytes. */
    @Override
    public boolean alignsAllocations() {
        return false;
    }

    /** Drivers promise more than they have, and fail only when it is used. */
    @Override
    public long allocate(MemoryKind kind, long bytes) {
        boolean fine = hostAccess || kind == MemoryKind.SHARED;
        long flags = Cl.CL_MEM_READ_WRITE | (fine ? Cl.CL_MEM_SVM_FINE_GRAIN_BUFFER : 0);
        long address = allocated.addAndGet(bytes) <= info.memoryBytes()
                ? cl.raw(ClFunction.clSVMAlloc, context, flags, bytes, 0)
                : 0;
        if (address == 0) {
            allocated.addAndGet(-bytes);
            throw new OutOfDeviceMemoryException(
                    "the device has no room for " + bytes + " bytes, or allows no block so large");
        }
        return address;
    }

    @Override
    public void free(MemoryKind kind, long address, long bytes) {
        cl.raw(ClFunction.clSVMFree, context, address);
        allocated.addAndGet(-bytes);
    }

    @Override
    public DriverQueue createQueue(boolean timed) {
        return new OpenClQueue(this, timed);
    }

    @Override
    public DriverProgram load(byte[] source) {
        return OpenClProgram.build(this, source);
    }
}
