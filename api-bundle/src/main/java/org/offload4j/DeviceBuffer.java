package org.offload4j;

import java.lang.foreign.MemorySegment;
import org.osgi.annotation.versioning.ProviderType;

/**
 * A run of elements in memory that a device can reach, or a view of one. A view shares its buffer's memory and stops
 * working when that buffer is closed.
 *
 * @param <A> the matching Java array type, such as {@code float[]}
 */
@ProviderType
public interface DeviceBuffer<A> extends AutoCloseable {
    /** The handle that this buffer came from. */
    Device device();

    /** Where the buffer lives. */
    MemoryKind kind();

    /** The matching Java array type. */
    Class<A> arrayType();

    /** The number of elements. */
    long length();

    /** The size in bytes. */
    long byteSize();

    /** A view of {@code length} elements, starting at element {@code offset}. */
    DeviceBuffer<A> slice(long offset, long length);

    /** A view of the same bytes as another type, to whose element size they must be aligned at both ends. */
    <B> DeviceBuffer<B> as(Class<B> arrayType);

    /** A view that cannot be a copy's destination, and that only a {@code const} parameter accepts. */
    DeviceBuffer<A> asReadOnly();

    /** Whether the two have any byte in common, as views of one buffer can. */
    boolean overlaps(DeviceBuffer<?> other);

    /**
     * The memory of a pinned or shared buffer, for Java to use in place. Access is not ordered with any queue, so wait
     * for the work that uses the buffer first. Once the buffer has gone, access throws {@link IllegalStateException}.
     * A {@linkplain Device#wrap wrapped} segment keeps its own arena instead.
     *
     * @throws OffloadException with {@link ErrorCode#UNSUPPORTED} for {@link MemoryKind#DEVICE}
     */
    MemorySegment segment();

    /**
     * The address on the device, for a native library. The runtime does not know what that library does with it, so keep
     * the buffer open until its work has ended. This also does {@link #keepInPlace}.
     */
    long address();

    /**
     * Marks the whole buffer as unable to move, as it must be if a kernel stores a pointer to it. Until it is closed, a
     * {@linkplain Backends#reload(String, ReloadOptions) reload} of its backend is refused, or if forced, revokes it.
     * A {@linkplain Device#wrap wrapped} segment never moves, so this changes nothing for it.
     */
    void keepInPlace();

    /**
     * Gives the memory back without blocking; it is reused only after the queued work that uses it. Closing a view
     * closes only that view. Only the close of a {@linkplain Device#wrap wrapped} segment waits for its work.
     *
     * @throws OffloadException with {@link ErrorCode#BUSY} if a native call or I/O is using {@link #segment}; the buffer
     *     stays open
     */
    @Override
    void close();
}
