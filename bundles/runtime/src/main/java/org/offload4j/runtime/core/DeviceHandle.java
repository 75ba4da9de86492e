package org.offload4j.runtime.core;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.offload4j.Capability;
import org.offload4j.Device;
import org.offload4j.DeviceInfo;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.HeapSettings;
import org.offload4j.KernelSource;
import org.offload4j.MemoryKind;
import org.offload4j.MemoryStats;
import org.offload4j.OffloadException;
import org.offload4j.Program;
import org.offload4j.runtime.compile.FlatSource;
import org.offload4j.runtime.compile.HostCpu;
import org.offload4j.runtime.config.Quotas;
import org.offload4j.runtime.config.Settings;
import org.offload4j.runtime.image.Image;
import org.offload4j.runtime.image.ImageFile;
import org.offload4j.runtime.image.UserFiles;
import org.offload4j.spi.DriverProgram;
import org.offload4j.spi.Failures;

/** One owner's handle on a device, which keeps what was made through it until that is closed. */
public final class DeviceHandle implements Device {
    final DeviceSlot slot;

    private final Ledger ledger;
    private final Account account;
    private final Set<Timeline> queues = new HashSet<>();
    private final Set<ProgramHandle> programs = new HashSet<>();
    private volatile boolean closed;

    DeviceHandle(DeviceSlot slot, String owner) {
        this.slot = slot;
        ledger = new Ledger(owner);
        account = slot.memory.accountOf(owner);
        account.ledgers.add(ledger);
    }

    String owner() {
        return ledger.owner();
    }

    @Override
    public String id() {
        return slot.id();
    }

    @Override
    public DeviceInfo info() {
        return slot.info();
    }

    @Override
    public MemoryStats memory() {
        checkOpen();
        return slot.memory.stats();
    }

    @Override
    public long trim() {
        checkOpen();
        return slot.memory.trim();
    }

    @Override
    public DeviceQueue newQueue() {
        return newQueue(false);
    }

    @Override
    public DeviceQueue newTimedQueue() {
        return newQueue(true);
    }

    private DeviceQueue newQueue(boolean timed) {
        checkOpen();
        Timeline timeline = slot.newTimeline(owner(), timed);
        keep(queues, timeline, timeline::close);
        return new QueueHandle(this, timeline);
    }

    @Override
    public <A> BufferHandle<A> allocate(Class<A> arrayType, long length, MemoryKind kind) {
        checkOpen();
        ElementType type = ElementType.of(arrayType);
        long bytes = type.bytesFor(length);
        if (requireNonNull(kind) == MemoryKind.SHARED) {
            slot.require(Capability.SHARED_MEMORY, "shared memory");
        }
        Settings settings = slot.backend.runtime.settings();
        if (settings.quotas() != Quotas.NONE) {
            account.check(bytes, settings.quotas());
        }
        Allocation allocation = new Allocation(slot.memory, kind, bytes);
        if (bytes == 0) {
            slot.checkUsable();
        } else {
            keep(allocation, settings);
        }
        return BufferHandle.owning(this, allocation, kind, type);
    }

    private void keep(Allocation allocation, Settings settings) {
        if (settings.allocationTraces()) {
            allocation.origin = Reclaimed.origin();
        }
        try {
            if (!(settings.quotas() == Quotas.NONE
                    ? ledger.add(allocation)
                    : account.add(ledger, allocation, settings.quotas()))) {
                throw closedException();
            }
        } catch (OffloadException e) {
            allocation.close();
            throw e;
        }
    }

    @Override
    public void resetHeap(HeapSettings settings) {
        checkOpen();
        slot.checkUsable();
        slot.require(Capability.HEAP, "a device heap");
        slot.heap.reset(requireNonNull(settings));
    }

    @Override
    public Program compile(KernelSource source) {
        checkOpen();
        slot.checkUsable();
        if (takesSource()) {
            return loadImage(source.path().toString(), FlatSource.of(source));
        }
        return loadOwn(
                source.path().toString(), slot.backend.runtime.compiler().compileFor(source, info().architecture()));
    }

    @Override
    public Program load(Path image) {
        checkOpen();
        slot.checkUsable();
        return loadOwn(image.toString(), UserFiles.read(image, ImageFile.LARGEST));
    }

    @Override
    public Program load(String name, byte[] image) {
        checkOpen();
        slot.checkUsable();
        return loadOwn(name, image.clone());
    }

    private Program loadOwn(String file, byte[] bytes) {
        if (takesSource()) {
            throw new OffloadException(
                    ErrorCode.UNSUPPORTED, id() + " takes no built images such as " + file + "; compile the source");
        }
        return loadImage(file, ImageFile.parse(file, bytes).bestFor(id(), info().architecture(), HostCpu.FEATURES));
    }

    private boolean takesSource() {
        return info().architecture().equals(FlatSource.ARCHITECTURE);
    }

    private Program loadImage(String file, Image image) {
        boolean usesHeap = image.marks().contains(Image.Mark.USES_HEAP);
        if (usesHeap) {
            slot.require(Capability.HEAP, "a device heap");
            slot.heap.addUser();
        }
        ProgramHandle program;
        try {
            program = slot.call(driver -> {
                if (image.marks().contains(Image.Mark.VENDOR_HEAP)) {
                    driver.sizeVendorHeap(slot.heap.stats().settings().bytes());
                }
                DriverProgram loaded = driver.load(image.bytes());
                ProgramHandle made = new ProgramHandle(
                        this, file, takesSource() ? image.with(loaded.builtKernels()) : image, loaded);
                slot.programs.add(made);
                return made;
            });
        } catch (RuntimeException e) {
            if (usesHeap) {
                slot.heap.removeUser();
            }
            throw e;
        }
        keep(programs, program, program::close);
        return program;
    }

    /** Takes ownership of something new, or disposes of it if the owner closed while it was being made. */
    private <T> void keep(Set<T> owned, T made, Runnable dispose) {
        synchronized (this) {
            if (!closed) {
                owned.add(made);
                return;
            }
        }
        dispose.run();
        throw closedException();
    }

    synchronized void forget(Timeline queue) {
        queues.remove(queue);
    }

    synchronized void forget(ProgramHandle program) {
        programs.remove(program);
    }

    /** Closes all that was made through this handle, without waiting for its work. */
    public void close(Failures failures, Reclaimed reclaimed) {
        List<Timeline> openQueues;
        List<ProgramHandle> openPrograms;
        synchronized (this) {
            closed = true;
            openQueues = List.copyOf(queues);
            openPrograms = List.copyOf(programs);
            queues.clear();
        }
        openQueues.forEach(queue -> failures.attempt("close a queue", queue::close));
        openPrograms.forEach(program -> failures.attempt("close a program", program::close));
        List<Allocation> openBuffers = ledger.close();
        reclaimed.add(id(), openBuffers, openQueues.size(), openPrograms.size());
        openBuffers.forEach(allocation -> failures.attempt("close a buffer", allocation::close));
        account.ledgers.remove(ledger);
    }

    boolean isClosed() {
        return closed;
    }

    private void checkOpen() {
        if (closed) {
            throw closedException();
        }
    }

    private OffloadException closedException() {
        return slot.closed("the owner of this handle on " + id());
    }

    @Override
    public String toString() {
        return id();
    }
}
