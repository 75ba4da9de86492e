package org.offload4j;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Runs operations on one device, in the order of their submission and in the background. Between queues only
 * {@link #waitFor} gives an order. A submission blocks while {@link #DEPTH} operations are unfinished.
 *
 * <p>Every copy moves the whole source to the start of the destination, which must be at least as long. For a part,
 * use {@link DeviceBuffer#slice}, {@link MemorySegment#asSlice} or an array's offset. Buffers must be on this queue's device, except in
 * {@link #copy}.
 */
@ProviderType
public interface DeviceQueue extends AutoCloseable {
    /** The most operations that can be unfinished on a queue, and how many a timed queue remembers. */
    int DEPTH = 4096;

    /** The handle that this queue came from. */
    Device device();

    /** Allocates device memory for a primitive array, and {@linkplain #upload(Object, DeviceBuffer) uploads} it. */
    <A> DeviceBuffer<A> upload(A array);

    /** Copies an array to a buffer, as {@link #upload(MemorySegment, DeviceBuffer)} does. */
    <A> void upload(A from, DeviceBuffer<A> to);

    /** Copies {@code length} elements of an array, from index {@code offset} on, as {@link #upload(Object, DeviceBuffer)} does. */
    <A> void upload(A from, int offset, int length, DeviceBuffer<A> to);

    /**
     * Copies a segment to a buffer, after the work that is queued. The source has been read when this returns, and may
     * be changed. A large copy, one behind many others, or one to pinned memory blocks for the work before it.
     */
    void upload(MemorySegment from, DeviceBuffer<?> to);

    /** Blocks for the queued work, then copies a buffer to a new array. */
    <A> A download(DeviceBuffer<A> from);

    /** Blocks for the queued work, then copies a buffer to an array. */
    <A> void download(DeviceBuffer<A> from, A to);

    /** Blocks for the queued work, then copies a buffer to an array from index {@code offset} on. */
    <A> void download(DeviceBuffer<A> from, A to, int offset);

    /** Blocks for the queued work, then copies a buffer to a segment. */
    void download(DeviceBuffer<?> from, MemorySegment to);

    /**
     * Queues the copy of a buffer to a new array, and does not wait for it. Later work on this queue does not change the
     * result, and the buffer and the queue may be closed at once. Until it completes, the download has pinned memory of the
     * buffer's size, which is {@linkplain Device#allocate(Class, long, MemoryKind) allocated} for this queue's owner.
     *
     * <p>The future fails as {@link Event#await()} would, and with {@link ErrorCode#CLOSED} if the owner is closed first. It
     * always fails for a fault on this queue that no wait had reported before this call; another wait then need not. Dependent
     * actions run as for {@link Event#toCompletionStage}. Cancelling it does not stop the copy.
     */
    <A> CompletableFuture<A> downloadAsync(DeviceBuffer<A> from);

    /**
     * Queues the copy of a buffer to a segment, as {@link #downloadAsync(DeviceBuffer)} does. Another thread writes the
     * segment, so it must not be confined. If its arena is closed too early, the future fails with {@link
     * ErrorCode#INVALID_ARGUMENT}.
     */
    CompletableFuture<Void> downloadAsync(DeviceBuffer<?> from, MemorySegment to);

    /**
     * Queues a copy between buffers that do not overlap, of which at least one is on this queue's device. Blocks if the
     * data has to pass through the caller: between two pinned buffers, or devices with no direct path.
     */
    <A> Event copy(DeviceBuffer<A> from, DeviceBuffer<A> to);

    /**
     * Queues the setting of every element. Blocks as an upload does if the backend has no fill of its own.
     *
     * @param value a number, {@code Character} or {@code Boolean} that the element type holds exactly
     */
    Event fill(DeviceBuffer<?> buffer, Object value);

    /** Queues a kernel and returns at once. The arguments are as for {@link Kernel#bind}. */
    default Event launch(Kernel kernel, Grid grid, Object... arguments) {
        return launch(kernel.bind(grid, arguments));
    }

    /** Queues a bound kernel and returns at once. */
    Event launch(Launch launch);

    /** Launches a kernel and blocks until it ends, as {@link #run(Launch)} does. */
    default void run(Kernel kernel, Grid grid, Object... arguments) {
        run(kernel.bind(grid, arguments));
    }

    /**
     * Launches a bound kernel and blocks until it ends.
     *
     * <p>On the host, a kernel whose last run was short may run on the calling thread. An interrupt is then not noticed
     * until the kernel returns, however long this run takes. Where that matters, {@linkplain #launch(Launch) launch}
     * and {@linkplain Event#await await}, which never run a kernel on the caller's thread.
     */
    void run(Launch launch);

    /**
     * Runs a lambda on the device for each index from 0 to {@code n - 1}, as {@link Work#forEach} does, and blocks until it
     * ends. The arrays that it reads are copied in, and those that it writes are copied back whole. The lambda is compiled
     * at its first call on a {@link Device}; other captured values compile nothing.
     *
     * @throws KernelFaultException if the lambda throws; no array has then changed
     * @throws OffloadException with {@link ErrorCode#COMPILE_FAILED}, as from {@link Device#compile(Class)}
     */
    void forEach(int n, Work.Body body);

    /**
     * Holds back later operations until an event of any queue is done. Blocks for it if the driver cannot do the
     * waiting, as between two backends.
     */
    void waitFor(Event event);

    /** An event that is done when everything submitted so far is, whatever is submitted later. */
    Event mark();

    /** Blocks until everything submitted so far is done. */
    void finish();

    /**
     * The driver's own queue, such as a {@code CUstream}, for a native library to put work on. That work is ordered with
     * this queue's, and from now on {@link #mark}, {@link #finish}, downloads and {@link #close} cover it. The handle must not
     * be destroyed, used while another thread uses this queue, or used once the queue is closed or its device withdrawn.
     * A reload treats the queue as it does a buffer that {@linkplain DeviceBuffer#keepInPlace cannot move}.
     *
     * @throws OffloadException with {@link ErrorCode#UNSUPPORTED} if the backend has no such handle
     */
    long nativeHandle();

    /**
     * Refuses further work, and blocks until the queued work is done. An interrupt, or the loss or removal of the
     * device, ends the wait without an exception.
     *
     * @throws KernelFaultException for a fault that no wait has reported; the queue is closed all the same
     */
    @Override
    void close();
}
