package org.offload4j.runtime.handles;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.offload4j.Device;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Event;
import org.offload4j.KernelFaultException;
import org.offload4j.Launch;
import org.offload4j.MemoryKind;
import org.offload4j.OffloadException;
import org.offload4j.Work;
import org.offload4j.runtime.backend.DeviceSlot;
import org.offload4j.runtime.buffer.ElementType;
import org.offload4j.runtime.buffer.Transfers;
import org.offload4j.runtime.concurrent.Daemons;
import org.offload4j.runtime.device.Errors;
import org.offload4j.runtime.kernel.BoundLaunch;
import org.offload4j.runtime.kernel.FaultWatch;
import org.offload4j.runtime.kernel.KernelLauncher;
import org.offload4j.runtime.kernel.Scalars;
import org.offload4j.runtime.kernel.WatchedLaunch;
import org.offload4j.runtime.queue.WorkQueue;

/** Checks what a user asks of a queue, and hands it to the transfers or the launcher. */
final class QueueHandle implements DeviceQueue {
    private final DeviceHandle device;
    private final WorkQueue queue;
    private final FaultWatch faults;
    private final Transfers transfers;
    private final KernelLauncher launcher;

    QueueHandle(DeviceHandle device, WorkQueue queue) {
        this.device = device;
        this.queue = queue;
        faults = device.slot.newFaultWatch(queue);
        transfers = new Transfers(queue, device.slot.pools());
        launcher = new KernelLauncher(queue, faults);
    }

    @Override
    public Device device() {
        return device;
    }

    @Override
    @SuppressWarnings("unchecked")
    public <A> DeviceBuffer<A> upload(A array) {
        checkOpen();
        MemorySegment from = HostArrays.segmentOf(array);
        Class<A> arrayType = (Class<A>) array.getClass();
        BufferHandle<A> buffer =
                device.allocate(arrayType, from.byteSize() / ElementType.of(arrayType).width, MemoryKind.DEVICE);
        try {
            transfers.write(from, buffer, 0);
        } catch (Throwable e) {
            buffer.close();
            throw e;
        }
        return buffer;
    }

    @Override
    public <A> void upload(A from, DeviceBuffer<A> to) {
        checkSameType(ElementType.of(from.getClass()), local(to).type());
        upload(HostArrays.segmentOf(from), to);
    }

    @Override
    public <A> void upload(A from, int offset, int length, DeviceBuffer<A> to) {
        checkSameType(ElementType.of(from.getClass()), local(to).type());
        upload(HostArrays.segmentOf(from, offset, length), to);
    }

    @Override
    public void upload(MemorySegment from, DeviceBuffer<?> to) {
        BufferHandle<?> destination = writable(local(to));
        checkFits(Segments.accessible(from).byteSize(), destination.byteSize());
        transfers.write(from, destination, 0);
    }

    @Override
    public <A> A download(DeviceBuffer<A> from) {
        local(from);
        A array = HostArrays.create(from.arrayType(), from.length());
        download(from, array);
        return array;
    }

    @Override
    public <A> void download(DeviceBuffer<A> from, A to) {
        checkSameType(local(from).type(), ElementType.of(to.getClass()));
        MemorySegment segment = HostArrays.segmentOf(to);
        download(from, segment);
        HostArrays.writeBack(segment, to, 0);
    }

    @Override
    public <A> void download(DeviceBuffer<A> from, A to, int offset) {
        checkSameType(local(from).type(), ElementType.of(to.getClass()));
        MemorySegment segment = HostArrays.segmentOf(to, offset, from.length());
        download(from, segment);
        HostArrays.writeBack(segment, to, offset);
    }

    @Override
    public void download(DeviceBuffer<?> from, MemorySegment to) {
        BufferHandle<?> source = local(from);
        checkFits(source.byteSize(), Segments.writable(Segments.accessible(to)).byteSize());
        finish();
        transfers.read(source, 0, to.asSlice(0, source.byteSize()));
    }

    @Override
    public <A> CompletableFuture<A> downloadAsync(DeviceBuffer<A> from) {
        BufferHandle<?> source = local(from);
        A array = HostArrays.create(from.arrayType(), from.length());
        MemorySegment segment = HostArrays.segmentOf(array);
        return downloadAsync(source, segment, () -> {
            HostArrays.writeBack(segment, array, 0);
            return array;
        });
    }

    @Override
    public CompletableFuture<Void> downloadAsync(DeviceBuffer<?> from, MemorySegment to) {
        BufferHandle<?> source = local(from);
        checkFits(source.byteSize(), Segments.writable(Segments.unconfined(to)).byteSize());
        return downloadAsync(source, to, () -> to).thenAccept(_ -> {});
    }

    /** The device copies to pinned memory in the queue's order. A thread of the download's own takes it from there. */
    private <T> CompletableFuture<T> downloadAsync(BufferHandle<?> from, MemorySegment to, Supplier<T> result) {
        BufferHandle<?> staging = device.allocate(byte[].class, from.byteSize(), MemoryKind.PINNED);
        try {
            List<WatchedLaunch> earlier = faults.mayYetBeReported();
            transfers.copyToPinned(from, staging);
            EventHandle copied = event(queue.markEnd());
            return Daemons.supplyVirtual("offload4j-download", () -> {
                try (staging) {
                    copied.join();
                    // Another wait may have reported the fault first, but this data is no better for that.
                    earlier.forEach(WatchedLaunch::throwIfFaulted);
                    Transfers.readPinned(staging, to);
                    return result.get();
                }
            });
        } catch (Throwable e) {
            staging.close();
            throw e;
        }
    }

    @Override
    public <A> Event copy(DeviceBuffer<A> from, DeviceBuffer<A> to) {
        BufferHandle<?> source = open(from);
        BufferHandle<?> destination = writable(open(to));
        if (!isLocal(source) && !isLocal(destination)) {
            throw Errors.invalid("neither buffer is on this queue's device, " + device.id());
        }
        checkSameType(source.type(), destination.type());
        checkFits(source.byteSize(), destination.byteSize());
        if (source.overlapsItsCopyIn(destination)) {
            throw Errors.invalid("the source and the destination overlap");
        }
        if (source.byteSize() == 0) {
            return mark();
        }
        long number = transfers.copy(source, destination);
        if (number == Transfers.NO_OPERATION) {
            copyThroughHost(source, destination);
        }
        return eventFor(number);
    }

    private void copyThroughHost(BufferHandle<?> from, BufferHandle<?> to) {
        boolean outgoing = isLocal(from);
        DeviceSlot other = (outgoing ? to : from).device().slot;
        // The far side must not be written, or read, before the work that this queue already has.
        queue.await(queue.end());
        WorkQueue far = other.queues().create(queue.owner(), false);
        try {
            Transfers there = new Transfers(far, other.pools());
            Transfers.copyThroughHost(outgoing ? transfers : there, from, outgoing ? there : transfers, to);
            far.await(far.end());
        } finally {
            far.close();
        }
    }

    @Override
    public Event fill(DeviceBuffer<?> buffer, Object value) {
        BufferHandle<?> destination = writable(local(buffer));
        try {
            return eventFor(transfers.fill(destination, Scalars.bits(value, destination.type().scalar)));
        } catch (Scalars.Mismatch e) {
            throw Errors.invalid("cannot fill a buffer of " + destination.type() + ": " + e.getMessage());
        }
    }

    @Override
    public Event launch(Launch launch) {
        return submit(launch, false);
    }

    @Override
    public void run(Launch launch) {
        submit(launch, true).join();
    }

    private EventHandle submit(Launch launch, boolean callerWaits) {
        BoundLaunch bound = Errors.own(BoundLaunch.class, launch, "launch");
        if (bound.grid().size() == 0) {
            launcher.check(bound);
            return event(queue.markEnd());
        }
        WatchedLaunch watched = launcher.mustWatch(bound) ? launcher.launchWatched(bound, callerWaits) : null;
        long number = watched == null ? launcher.launch(bound, callerWaits) : watched.lastNumber();
        return new EventHandle(queue, faults, number, watched);
    }

    @Override
    public void forEach(int n, Work.Body body) {
        forEach(n, body, this);
    }

    /** The copies and the launch go through the given handle, so that a trace shows each. */
    void forEach(int n, Work.Body body, DeviceQueue through) {
        checkOpen();
        device.loopOf(body).run(through, n, body);
    }

    @Override
    public void waitFor(Event event) {
        checkOpen();
        EventHandle awaited = Errors.own(EventHandle.class, event, "event");
        queue.waitFor(awaited.queue(), awaited.number());
    }

    @Override
    public Event mark() {
        checkOpen();
        return event(queue.markEnd());
    }

    @Override
    public void finish() {
        checkOpen();
        event(queue.end()).join();
    }

    @Override
    public long nativeHandle() {
        return queue.share();
    }

    @Override
    public void close() {
        device.forget(queue);
        if (queue.isClosed()) {
            return;
        }
        queue.close();
        try {
            event(queue.timeline().lastNumber()).join();
        } catch (KernelFaultException e) {
            throw e;
        } catch (OffloadException ignored) {
            // Interrupted, lost or removed: the queue is destroyed all the same, when its work has ended.
        }
    }

    private EventHandle event(long number) {
        return new EventHandle(queue, faults, number, null);
    }

    /** Work that did not reach the driver as one operation ends with whatever was submitted last. */
    private Event eventFor(long number) {
        return number == Transfers.NO_OPERATION ? mark() : event(number);
    }

    private void checkOpen() {
        queue.device().checkUsable();
        queue.checkOpen();
    }

    private BufferHandle<?> open(DeviceBuffer<?> buffer) {
        checkOpen();
        BufferHandle<?> handle = Errors.own(BufferHandle.class, buffer, "buffer");
        handle.checkOpen();
        return handle;
    }

    private BufferHandle<?> local(DeviceBuffer<?> buffer) {
        BufferHandle<?> handle = open(buffer);
        if (!isLocal(handle)) {
            throw Errors.invalid(
                    "the buffer is on another device, " + handle.device().id() + ", not on " + device.id());
        }
        return handle;
    }

    private boolean isLocal(BufferHandle<?> buffer) {
        return buffer.access() == queue.device();
    }

    private static BufferHandle<?> writable(BufferHandle<?> buffer) {
        if (buffer.isReadOnly()) {
            throw Errors.invalid("the destination buffer is read-only");
        }
        return buffer;
    }

    private static void checkSameType(ElementType from, ElementType to) {
        if (from != to) {
            throw Errors.invalid("cannot copy " + from + " to " + to);
        }
    }

    private static void checkFits(long sourceBytes, long destinationBytes) {
        if (sourceBytes > destinationBytes) {
            throw Errors.invalid("the copy is out of range: the source has " + sourceBytes
                    + " bytes, and the destination only " + destinationBytes);
        }
    }
}
