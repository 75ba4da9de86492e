package org.offload4j.runtime.handles;

import java.lang.foreign.MemorySegment;
import org.offload4j.DeviceBuffer;
import org.offload4j.ErrorCode;
import org.offload4j.MemoryKind;
import org.offload4j.OffloadException;
import org.offload4j.runtime.buffer.Allocation;
import org.offload4j.runtime.buffer.BufferRange;
import org.offload4j.runtime.buffer.ElementType;
import org.offload4j.runtime.buffer.Storage;
import org.offload4j.runtime.buffer.WrappedSegment;
import org.offload4j.runtime.device.Errors;
import org.offload4j.runtime.trace.Effect;

/** A user's buffer, or a view of one. */
final class BufferHandle<A> extends BufferRange implements DeviceBuffer<A> {
    private final DeviceHandle device;
    private final boolean owning;
    private volatile boolean viewClosed;

    BufferHandle(DeviceHandle device, Allocation allocation, ElementType type) {
        super(allocation, type, 0, allocation.bytes(), false);
        this.device = device;
        owning = true;
    }

    BufferHandle(DeviceHandle device, WrappedSegment wrapped, ElementType type) {
        super(wrapped, type, 0, wrapped.bytes(), wrapped.isReadOnly());
        this.device = device;
        owning = true;
    }

    /** Makes a view. */
    BufferHandle(DeviceHandle device, Storage storage, ElementType type, long offset, long bytes, boolean readOnly) {
        super(storage, type, offset, bytes, readOnly);
        this.device = device;
        owning = false;
    }

    @Override
    public DeviceHandle device() {
        return device;
    }

    @Override
    @SuppressWarnings("unchecked")
    public Class<A> arrayType() {
        return (Class<A>) type().arrayType;
    }

    @Override
    public long length() {
        return byteSize() / type().width;
    }

    @Override
    public DeviceBuffer<A> slice(long first, long length) {
        if (first < 0 || length < 0 || first > length() || length > length() - first) {
            throw Errors.invalid("a slice of %d elements at %d is out of range for a buffer of %d"
                    .formatted(length, first, length()));
        }
        return view(type(), first * type().width, length * type().width, isReadOnly());
    }

    @Override
    public <B> DeviceBuffer<B> as(Class<B> arrayType) {
        ElementType other = ElementType.of(arrayType);
        other.checkAligned(start(), byteSize());
        return view(other, 0, byteSize(), isReadOnly());
    }

    @Override
    public DeviceBuffer<A> asReadOnly() {
        return view(type(), 0, byteSize(), true);
    }

    private <B> DeviceBuffer<B> view(ElementType viewType, long skipped, long size, boolean readOnly) {
        checkOpen();
        return new BufferHandle<>(device, storage(), viewType, offset() + skipped, size, readOnly);
    }

    @Override
    public boolean overlaps(DeviceBuffer<?> other) {
        return other instanceof BufferRange range && sharesBytesWith(range, range.byteSize());
    }

    @Override
    public MemorySegment segment() {
        return device.tracer.call(this, "segment").get(this::openSegment);
    }

    private MemorySegment openSegment() {
        checkOpen();
        if (kind() == MemoryKind.DEVICE) {
            throw new OffloadException(
                    ErrorCode.UNSUPPORTED,
                    "device memory has no segment; copy it, or allocate pinned or shared memory");
        }
        MemorySegment segment = access().insideGate(() ->
                        storage() instanceof WrappedSegment wrapped ? wrapped.view() : ((Allocation) storage()).view())
                .asSlice(offset(), byteSize());
        return isReadOnly() ? segment.asReadOnly() : segment;
    }

    @Override
    public void close() {
        if (device.tracer.isOn() && isOpen()) {
            device.tracer
                    .call(this, "close")
                    .doing(() ->
                            owning && storage() instanceof Allocation ? device.freed(kind(), byteSize()) : Effect.NONE)
                    .run(this::discard);
        } else {
            discard();
        }
    }

    private void discard() {
        if (!owning) {
            viewClosed = true;
        } else if (storage() instanceof WrappedSegment wrapped) {
            wrapped.close();
            device.forget(wrapped);
            wrapped.awaitRelease();
        } else if (!storage().isClosed()) {
            ((Allocation) storage()).close();
        }
    }

    @Override
    public long address() {
        return device.tracer.isOn() ? device.tracer.call(this, "address").get(this::fixedAddress) : fixedAddress();
    }

    private long fixedAddress() {
        fix();
        long address = start();
        checkOpen(); // A forced reload may have come between.
        return address;
    }

    @Override
    public void keepInPlace() {
        device.tracer.call(this, "keepInPlace").run(this::fix);
    }

    /** A reload pauses and then reads the marks, so either it sees this one or this waits for it. */
    private void fix() {
        checkOpen();
        storage().keepInPlace();
        access().gate().awaitResume();
        checkOpen();
    }

    @Override
    public boolean isOpen() {
        return !viewClosed && super.isOpen() && !device.isClosed();
    }

    void checkOpen() {
        if (!isOpen() || access().gate().isClosed()) {
            throw closed("the buffer");
        }
    }

    @Override
    public String toString() {
        return type().arrayType.getComponentType() + "[" + length() + "] on " + device.id();
    }
}
