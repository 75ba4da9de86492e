package org.offload4j.runtime.buffer;

import java.lang.foreign.MemorySegment;
import org.offload4j.MemoryKind;
import org.offload4j.OffloadException;
import org.offload4j.runtime.device.DeviceAccess;
import org.offload4j.runtime.queue.Resource;
import org.offload4j.runtime.queue.Timeline;

/** A typed range of some storage. */
public class BufferRange {
    private final Storage storage;
    private final ElementType type;
    private final long offset;
    private final long bytes;
    private final boolean readOnly;

    protected BufferRange(Storage storage, ElementType type, long offset, long bytes, boolean readOnly) {
        this.storage = storage;
        this.type = type;
        this.offset = offset;
        this.bytes = bytes;
        this.readOnly = readOnly;
    }

    /** The whole of an allocation that the runtime has made for itself. */
    public static BufferRange of(Allocation allocation, ElementType type) {
        return new BufferRange(allocation, type, 0, allocation.bytes(), false);
    }

    public final DeviceAccess access() {
        return storage.device();
    }

    public final MemoryKind kind() {
        return storage.kind();
    }

    public final ElementType type() {
        return type;
    }

    public final long byteSize() {
        return bytes;
    }

    public final boolean isReadOnly() {
        return readOnly;
    }

    /** Whether its pages may be mapped read-only, so that a write would end the process. */
    public final boolean isWriteProtected() {
        return storage instanceof WrappedSegment wrapped && wrapped.isReadOnly();
    }

    protected final Storage storage() {
        return storage;
    }

    protected final long offset() {
        return offset;
    }

    /** See {@link Storage#address}. */
    public final long start() {
        return storage.address() + offset;
    }

    public boolean isOpen() {
        return !storage.isClosed();
    }

    public final OffloadException closed(String what) {
        return access().closed(what, storage.isRevoked());
    }

    /** See {@link Resource#note}. */
    public final void note(Timeline timeline) {
        storage.resource().note(timeline);
    }

    /** Notes a use by the operation that is being submitted, or throws because the buffer is closed. */
    final void use(Timeline timeline) {
        if (!storage.resource().use(timeline) || !isOpen()) {
            throw closed("the buffer");
        }
    }

    /** The memory of a pinned buffer, for a submission that has noted its use. */
    final MemorySegment pinnedMemory() {
        return ((Allocation) storage).unscoped().asSlice(offset, bytes);
    }

    /** Whether a copy of this whole buffer to the start of another would overwrite its own source. */
    public final boolean overlapsItsCopyIn(BufferRange destination) {
        return sharesBytesWith(destination, bytes);
    }

    /** Whether this has a byte in common with the first bytes of another range. */
    protected final boolean sharesBytesWith(BufferRange other, long otherBytes) {
        boolean byAddress = (storage instanceof WrappedSegment || other.storage instanceof WrappedSegment)
                && kind() != MemoryKind.DEVICE
                && other.kind() != MemoryKind.DEVICE;
        long distance = byAddress ? other.start() - start() : other.offset - offset;
        return (byAddress || storage == other.storage)
                && Math.max(0, distance) < Math.min(bytes, distance + otherBytes);
    }
}
