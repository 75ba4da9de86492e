package org.offload4j.runtime.core;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.offload4j.Capability;
import org.offload4j.Device;
import org.offload4j.DeviceInfo;
import org.offload4j.DeviceQueue;
import org.offload4j.HeapSettings;
import org.offload4j.KernelSource;
import org.offload4j.MemoryKind;
import org.offload4j.MemoryStats;
import org.offload4j.OffloadException;
import org.offload4j.Program;
import org.offload4j.internal.Failures;
import org.offload4j.runtime.config.Quotas;
import org.offload4j.runtime.config.Settings;
import org.offload4j.runtime.image.ImageFile;
import org.offload4j.runtime.image.UserFiles;
import org.offload4j.runtime.trace.Effect;
import org.offload4j.runtime.trace.Probe;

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
        account = slot.memory.accountOf(owner);
        ledger = new Ledger(owner, account);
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
        return call("trim").get(() -> {
            checkOpen();
            return slot.memory.trim();
        });
    }

    @Override
    public DeviceQueue newQueue() {
        return call("newQueue").get(() -> newQueue(false));
    }

    @Override
    public DeviceQueue newTimedQueue() {
        return call("newTimedQueue").get(() -> newQueue(true));
    }

    private DeviceQueue newQueue(boolean timed) {
        checkOpen();
        Timeline timeline = slot.newTimeline(owner(), timed);
        keep(queues, timeline, timeline::close);
        return new TracedQueue(this, timeline);
    }

    @Override
    public <A> BufferHandle<A> allocate(Class<A> arrayType, long length, MemoryKind kind) {
        if (!slot.tracer.isOn()) {
            return newBuffer(arrayType, length, kind);
        }
        return call("allocate", arrayType, length, kind)
                .doing(() -> new Effect.Allocated(
                        id(), owner(), kind, ElementType.of(arrayType).bytesFor(length)))
                .get(() -> newBuffer(arrayType, length, kind));
    }

    private <A> BufferHandle<A> newBuffer(Class<A> arrayType, long length, MemoryKind kind) {
        checkOpen();
        ElementType type = ElementType.of(arrayType);
        long bytes = type.bytesFor(length);
        if (requireNonNull(kind) == MemoryKind.SHARED) {
            slot.require(Capability.SHARED_MEMORY, "shared memory");
        }
        Settings settings = slot.backend.runtime.settings();
        if (settings.quotas() != Quotas.NONE) {
            account.awaitRoom(bytes, settings.quotas());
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
    public void resetHeap() {
        call("resetHeap").run(() -> heap().reset(null));
    }

    @Override
    public void resetHeap(HeapSettings settings) {
        call("resetHeap", settings).run(() -> heap().reset(requireNonNull(settings)));
    }

    private DeviceHeap heap() {
        checkUsable();
        slot.require(Capability.HEAP, "a device heap");
        return slot.heap;
    }

    @Override
    public Program compile(KernelSource source) {
        return call("compile", source).get(() -> own(loader -> loader.compile(source)));
    }

    @Override
    public Program load(Path image) {
        return call("load", image)
                .get(() -> own(loader -> loader.load(image.toString(), UserFiles.read(image, ImageFile.LARGEST))));
    }

    @Override
    public Program load(String name, byte[] image) {
        return call("load", name, image).get(() -> own(loader -> loader.load(name, image.clone())));
    }

    private Program own(Function<ProgramLoader, ProgramHandle> load) {
        checkUsable();
        ProgramHandle program = load.apply(new ProgramLoader(this));
        keep(programs, program, program::discard);
        return program;
    }

    private Probe call(String method, Object... arguments) {
        return slot.tracer.call(this, method, arguments);
    }

    private void checkUsable() {
        checkOpen();
        slot.checkUsable();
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
        openPrograms.forEach(program -> failures.attempt("close a program", program::discard));
        List<Allocation> openBuffers = ledger.close();
        reclaimed.add(id(), openBuffers, openQueues.size(), openPrograms.size());
        openBuffers.forEach(allocation -> failures.attempt("close a buffer", () -> reclaim(allocation)));
        account.ledgers.remove(ledger);
    }

    private void reclaim(Allocation allocation) {
        call("reclaim", allocation.bytes())
                .doing(() -> new Effect.Freed(id(), owner(), allocation.kind, allocation.bytes()))
                .run(allocation::close);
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
