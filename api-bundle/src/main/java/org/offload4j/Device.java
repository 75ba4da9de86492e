package org.offload4j;

import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import org.osgi.annotation.versioning.ProviderType;

/**
 * One owner's handle on a device. In OSGi every device is also a service, with the properties {@link #ID} and
 * {@link #BACKEND}; it is withdrawn while the device still works, so that its users can clean up.
 */
@ProviderType
public interface Device {
    /** The service property that holds {@link #id}. */
    String ID = "offload4j.device";

    /** The service property that holds the backend's name. */
    String BACKEND = "offload4j.backend";

    /** The backend's name and an ordinal, such as {@code host:0}. */
    String id();

    /** What the device is and can do. */
    DeviceInfo info();

    /** The device's memory use at this moment, over all owners. Waits up to two seconds for frees that run in the background. */
    MemoryStats memory();

    /** Makes a queue. */
    DeviceQueue newQueue();

    /** Makes a queue whose events have an {@linkplain Event#elapsed elapsed time}, at some cost per operation. */
    DeviceQueue newTimedQueue();

    /** Allocates device memory, as {@link #allocate(Class, long, MemoryKind)} does. */
    default DeviceBuffer<byte[]> allocate(long bytes) {
        return allocate(byte[].class, bytes, MemoryKind.DEVICE);
    }

    /** Allocates device memory, as {@link #allocate(Class, long, MemoryKind)} does. */
    default <A> DeviceBuffer<A> allocate(Class<A> arrayType, long length) {
        return allocate(arrayType, length, MemoryKind.DEVICE);
    }

    /**
     * Allocates a buffer with undefined content. Blocks only when memory or the owner's quota is short, to wait for closed buffers that
     * queued work still uses.
     *
     * @param arrayType an array of a primitive type, such as {@code float[].class}
     * @param length the number of elements, which may be zero
     * @throws OutOfDeviceMemoryException if there is no room, even with the cache released, or the owner's quota is used up
     */
    <A> DeviceBuffer<A> allocate(Class<A> arrayType, long length, MemoryKind kind);

    /**
     * Makes a {@linkplain MemoryKind#SHARED shared} buffer of a native segment, such as a mapped file, with no copy. It is
     * read-only if the segment is, stays in place during a reload, and counts in no quota or {@link #memory} figure.
     *
     * <p>Until the buffer is closed and its work has ended, closing the segment's arena throws {@link IllegalStateException},
     * as it does during a native call. Closing this buffer blocks for that work, as {@link DeviceQueue#close} does, so that
     * the arena can be closed next. Each arena that is held takes one idle thread.
     *
     * {@snippet :
     * try (var arena = Arena.ofShared();
     *         var vectors = device.wrap(float[].class, file.map(READ_ONLY, 0, file.size(), arena))) {
     *     queue.launch(search, grid, vectors, query, scores);
     * }
     * }
     *
     * @param segment aligned to the element's size at both ends, and not confined, since nothing can hold a confined arena open
     * @throws OffloadException with {@link ErrorCode#UNSUPPORTED} if the device cannot reach that memory; the host always can
     */
    <A> DeviceBuffer<A> wrap(Class<A> arrayType, MemorySegment segment);

    /**
     * Compiles the methods of a class that are marked {@link OffloadKernel} or {@link OffloadGridKernel}, as {@link
     * #compile(KernelSource)} does. An array parameter then takes a {@link DeviceBuffer} of that array type.
     *
     * @throws OffloadException with {@link ErrorCode#COMPILE_FAILED} if one does what a device cannot; the message says
     *     what, where, and what to write instead
     */
    Program compile(Class<?> kernels);

    /** Compiles a file, as {@link #compile(KernelSource)} does. */
    default Program compile(Path source) {
        return compile(KernelSource.file(source));
    }

    /**
     * Compiles C, or the kernels in a {@code .java} or {@code .class} file, for this device and {@linkplain #load loads}
     * the result. Blocks while the compiler runs; results are cached by content.
     *
     * @throws OffloadException with {@link ErrorCode#COMPILE_FAILED} and the compiler's diagnostics
     */
    Program compile(KernelSource source);

    /**
     * Loads the image in a file that suits this device best. Blocks while the driver loads it, and while the heap is
     * reserved if this is the first program that uses it.
     *
     * @throws OffloadException with {@link ErrorCode#INVALID_IMAGE} if it is damaged or made for another device
     */
    Program load(Path image);

    /** Loads a file's content, as {@link #load(Path)} does. The name is for messages, and the array is copied. */
    Program load(String name, byte[] image);

    /** Gives the device's cached memory back to the driver, and returns how many bytes that was. Blocks while it frees. */
    long trim();

    /** Empties the heap, as {@link #resetHeap(HeapSettings)} does, and keeps its settings. */
    void resetHeap();

    /**
     * Gives the device an empty heap, for all owners and all programs. Every block that kernels have allocated is gone,
     * and the statistics start again. Blocks while the heap is prepared, if a program that uses it is loaded.
     *
     * @throws OffloadException with {@link ErrorCode#BUSY} if a kernel of such a program is unfinished
     * @throws OutOfDeviceMemoryException if a heap of a new size does not fit beside the old one, which then stays
     */
    void resetHeap(HeapSettings settings);
}
