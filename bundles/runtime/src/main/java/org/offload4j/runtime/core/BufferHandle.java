package org.offload4j.runtime.core;

import java.lang.foreign.MemorySegment;
import org.offload4j.Device;
import org.offload4j.DeviceBuffer;
import org.offload4j.ErrorCode;
import org.offload4j.MemoryKind;
import org.offload4j.OffloadException;
import org.offload4j.runtime.image.GlobalSymbol;

/** A typed range of an allocation or of a program's variable. */
final class BufferHandle<A> implements DeviceBuffer<A> {
    final DeviceHandle device;
    final ElementType type;

    private final Resource resource;
    private final MemoryKind kind;
    private final long address;
    private final long bytes;
    private final boolean readOnly;
    private final boolean owning;
    private volatile boolean viewClosed;

    private BufferHandle(
            DeviceHandle device,
            Resource resource,
            MemoryKind kind,
            ElementType type,
            long address,
            long bytes,
            boolean readOnly,
            boolean owning) {
        this.device = device;
        this.resource = resource;
        this.kind = kind;
        this.type = type;
        this.address = address;
        this.bytes = bytes;
        this.readOnly = readOnly;
        this.owning = owning;
    }

    static <A> BufferHandle<A> owning(DeviceHandle device, Allocation allocation, MemoryKind kind, ElementType type) {
        return new BufferHandle<>(
                device, allocation, kind, type, allocation.address(), allocation.bytes(), false, true);
    }

    static DeviceBuffer<byte[]> global(DeviceHandle device, ProgramHandle program, GlobalSymbol symbol, long address) {
        return new BufferHandle<>(
                device,
                program,
                MemoryKind.DEVICE,
                ElementType.BYTE,
                address,
                symbol.bytes(),
                symbol.readOnly(),
                false);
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
    public DeviceBuffer<A> slice(long offset, long length) {
        if (offset < 0 || length < 0 || offset > length() || length > length() - offset) {
            throw Errors.invalid("a slice of %d elements at %d is out of range for a buffer of %d"
                    .formatted(length, offset, length()));
        }
        return view(type, address + offset * type.width, length * type.width, readOnly);
    }

    @Override
    public <B> DeviceBuffer<B> as(Class<B> arrayType) {
        ElementType other = ElementType.of(arrayType);
        if (address % other.width != 0 || bytes % other.width != 0) {
            throw Errors.invalid("these %d bytes cannot be seen as %s: they must start and end at a multiple of %d"
                    .formatted(bytes, other, other.width));
        }
        return view(other, address, bytes, readOnly);
    }

    @Override
    public DeviceBuffer<A> asReadOnly() {
        return view(type, address, bytes, true);
    }

    private <B> DeviceBuffer<B> view(ElementType viewType, long start, long size, boolean viewReadOnly) {
        checkOpen();
        return new BufferHandle<>(device, resource, kind, viewType, start, size, viewReadOnly, false);
    }

    @Override
    public MemorySegment segment() {
        checkOpen();
        if (kind == MemoryKind.DEVICE) {
            throw new OffloadException(
                    ErrorCode.UNSUPPORTED,
                    "device memory has no segment; copy it, or allocate pinned or shared memory");
        }
        MemorySegment segment = ownPart(device.slot.call(driver -> ((Allocation) resource).view()));
        return readOnly ? segment.asReadOnly() : segment;
    }

    /** The memory of a pinned buffer, for a submission that has noted its use. */
    MemorySegment pinnedMemory() {
        return ownPart(((Allocation) resource).unscoped());
    }

    private MemorySegment ownPart(MemorySegment whole) {
        return whole.asSlice(address - ((Allocation) resource).address(), bytes);
    }

    @Override
    public void close() {
        if (owning) {
            ((Allocation) resource).close();
        } else {
            viewClosed = true;
        }
    }

    @Override
    public long address() {
        checkOpen();
        return address;
    }

    /** For the runtime, which checks the buffer when it notes a use. */
    long start() {
        return address;
    }

    boolean isReadOnly() {
        return readOnly;
    }

    boolean isOpen() {
        return !viewClosed && !resource.isClosed() && !device.isClosed();
    }

    void checkOpen() {
        if (!isOpen() || device.slot.backend.isClosed()) {
            throw device.slot.closed("the buffer");
        }
    }

    /** See {@link Resource#note}. */
    void note(Timeline timeline) {
        resource.note(timeline);
    }

    void use(Timeline timeline) {
        if (!resource.use(timeline) || !isOpen()) {
            throw device.slot.closed("the buffer");
        }
    }

    /** Whether a copy of this whole buffer to the start of another would overwrite its own source. */
    boolean overlaps(BufferHandle<?> destination) {
        return resource == destination.resource && Math.abs(address - destination.address) < bytes;
    }

    @Override
    public String toString() {
        return type.arrayType.getComponentType() + "[" + length() + "] on " + device.id();
    }
}
