package org.offload4j.runtime.core;

import java.lang.foreign.MemorySegment;
import org.offload4j.Device;
import org.offload4j.DeviceBuffer;
import org.offload4j.ErrorCode;
import org.offload4j.MemoryKind;
import org.offload4j.OffloadException;
import org.offload4j.runtime.image.GlobalSymbol;
import org.offload4j.runtime.trace.Effect;
import org.offload4j.runtime.trace.Tracer;

/** A typed range of an allocation or of a program's variable. */
final class BufferHandle<A> implements DeviceBuffer<A> {
    final DeviceHandle device;
    final ElementType type;

    private final Storage storage;
    private final MemoryKind kind;
    private final long offset;
    private final long bytes;
    private final boolean readOnly;
    private final boolean owning;
    private volatile boolean viewClosed;

    private BufferHandle(
            DeviceHandle device,
            Storage storage,
            MemoryKind kind,
            ElementType type,
            long offset,
            long bytes,
            boolean readOnly,
            boolean owning) {
        this.device = device;
        this.storage = storage;
        this.kind = kind;
        this.type = type;
        this.offset = offset;
        this.bytes = bytes;
        this.readOnly = readOnly;
        this.owning = owning;
    }

    static <A> BufferHandle<A> owning(DeviceHandle device, Allocation allocation, MemoryKind kind, ElementType type) {
        return new BufferHandle<>(device, allocation, kind, type, 0, allocation.bytes(), false, true);
    }

    static DeviceBuffer<byte[]> global(DeviceHandle device, GlobalVariable variable) {
        GlobalSymbol symbol = variable.symbol;
        return new BufferHandle<>(
                device, variable, MemoryKind.DEVICE, ElementType.BYTE, 0, symbol.bytes(), symbol.readOnly(), false);
    }

    @Override
    public Device device() {
        return device;
    }

    @Override
    public MemoryKind kind() {
        return kind;
    }

    @Override
    @SuppressWarnings("unchecked")
    public Class<A> arrayType() {
        return (Class<A>) type.arrayType;
    }

    @Override
    public long length() {
        return bytes / type.width;
    }

    @Override
    public long byteSize() {
        return bytes;
    }

    @Override
    public DeviceBuffer<A> slice(long first, long length) {
        if (first < 0 || length < 0 || first > length() || length > length() - first) {
            throw Errors.invalid("a slice of %d elements at %d is out of range for a buffer of %d"
                    .formatted(length, first, length()));
        }
        return view(type, offset + first * type.width, length * type.width, readOnly);
    }

    @Override
    public <B> DeviceBuffer<B> as(Class<B> arrayType) {
        ElementType other = ElementType.of(arrayType);
        if (start() % other.width != 0 || bytes % other.width != 0) {
            throw Errors.invalid("these %d bytes cannot be seen as %s: they must start and end at a multiple of %d"
                    .formatted(bytes, other, other.width));
        }
        return view(other, offset, bytes, readOnly);
    }

    @Override
    public DeviceBuffer<A> asReadOnly() {
        return view(type, offset, bytes, true);
    }

    private <B> DeviceBuffer<B> view(ElementType viewType, long start, long size, boolean viewReadOnly) {
        checkOpen();
        return new BufferHandle<>(device, storage, kind, viewType, start, size, viewReadOnly, false);
    }

    @Override
    public MemorySegment segment() {
        return device.slot.tracer.call(this, "segment").get(this::openSegment);
    }

    private MemorySegment openSegment() {
        checkOpen();
        if (kind == MemoryKind.DEVICE) {
            throw new OffloadException(
                    ErrorCode.UNSUPPORTED,
                    "device memory has no segment; copy it, or allocate pinned or shared memory");
        }
        MemorySegment segment = ownPart(device.slot.call(driver -> ((Allocation) storage).view()));
        return readOnly ? segment.asReadOnly() : segment;
    }

    /** The memory of a pinned buffer, for a submission that has noted its use. */
    MemorySegment pinnedMemory() {
        return ownPart(((Allocation) storage).unscoped());
    }

    private MemorySegment ownPart(MemorySegment whole) {
        return whole.asSlice(offset, bytes);
    }

    @Override
    public void close() {
        Tracer tracer = device.slot.tracer;
        if (tracer.isOn() && isOpen() && !isStaging()) {
            tracer.call(this, "close")
                    .doing(() -> owning ? new Effect.Freed(device.id(), device.owner(), kind, bytes) : Effect.NONE)
                    .run(this::discard);
        } else {
            discard();
        }
    }

    private boolean isStaging() {
        return owning && bytes > 0 && ((Allocation) storage).page == null;
    }

    private void discard() {
        if (owning) {
            ((Allocation) storage).close();
        } else {
            viewClosed = true;
        }
    }

    @Override
    public long address() {
        Tracer tracer = device.slot.tracer;
        return tracer.isOn() ? tracer.call(this, "address").get(this::fixedAddress) : fixedAddress();
    }

    private long fixedAddress() {
        fix();
        long address = start();
        checkOpen(); // A forced reload may have come between.
        return address;
    }

    @Override
    public void keepInPlace() {
        device.slot.tracer.call(this, "keepInPlace").run(this::fix);
    }

    /** A reload pauses and then reads the marks, so either it sees this one or this waits for it. */
    private void fix() {
        checkOpen();
        storage.keepInPlace();
        device.slot.backend.awaitResume();
        checkOpen();
    }

    /** For the runtime, which checks the buffer when it notes a use. See {@link Storage#address}. */
    long start() {
        return storage.address() + offset;
    }

    boolean isReadOnly() {
        return readOnly;
    }

    boolean isOpen() {
        return !viewClosed && !storage.isClosed() && !device.isClosed();
    }

    void checkOpen() {
        if (!isOpen() || device.slot.backend.isClosed()) {
            throw closed("the buffer");
        }
    }

    OffloadException closed(String what) {
        return device.slot.closed(what, storage.isRevoked());
    }

    /** See {@link Resource#note}. */
    void note(Timeline timeline) {
        storage.resource().note(timeline);
    }

    void use(Timeline timeline) {
        if (!storage.resource().use(timeline) || !isOpen()) {
            throw closed("the buffer");
        }
    }

    /** Whether a copy of this whole buffer to the start of another would overwrite its own source. */
    boolean overlaps(BufferHandle<?> destination) {
        return storage == destination.storage && Math.abs(offset - destination.offset) < bytes;
    }

    @Override
    public String toString() {
        return type.arrayType.getComponentType() + "[" + length() + "] on " + device.id();
    }
}
