package org.offload4j.spi;

import java.lang.foreign.MemorySegment;
import java.util.OptionalLong;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.MemoryKind;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * An in-order queue of a device.
 *
 * <p>Each operation that it accepts takes the next number, starting at 1. The methods whose names end in {@code Now}
 * queue nothing and take no number. Calls on one queue never overlap, and at most {@link DeviceQueue#DEPTH} operations
 * are unfinished. Ranges are in bounds and not empty, and all that an operation names stays valid until {@link #poll}
 * has shown it finished.
 */
@ConsumerType
public interface DriverQueue {
    /** Queues a copy between ranges of this device that do not overlap and are not both pinned. */
    void copy(MemoryKind fromKind, long from, MemoryKind toKind, long to, long bytes);

    /**
     * Queues a copy between the device memory of two devices of this plugin, one of which is this queue's. Optional:
     * otherwise the data goes through the host.
     */
    default boolean copyPeer(DeviceDriver fromDevice, long from, DeviceDriver toDevice, long to, long bytes) {
        return false;
    }

    /**
     * Queues a fill. Optional, also for single kinds and widths: otherwise the pattern is copied from filled
     * device memory, or from the host.
     *
     * @param to a multiple of {@code width}
     * @param pattern the value of an element, in the low bytes
     * @param width 1, 2, 4 or 8 bytes
     * @param count the number of elements
     */
    default boolean fill(MemoryKind kind, long to, long pattern, int width, long count) {
        return false;
    }

    /**
     * Queues a kernel of this device.
     *
     * @param grid not empty and within the kernel's limits, with a block that divides it
     * @param arguments for each parameter an address, or a value's bits in the low bytes; the array may be kept, and
     *     must not be changed. The bytes of vectors and structures follow the last parameter's word, and such a
     *     parameter's own word is the index at which its bytes start. A pointer to local memory has its size.
     */
    void launch(DriverKernel kernel, Grid grid, long[] arguments);

    /**
     * Queues a wait for an operation of another queue of this plugin, on which no call is in progress either. Optional:
     * otherwise the submitting thread waits.
     */
    default boolean waitFor(DriverQueue other, long operation) {
        return false;
    }

    /**
     * Returns, without blocking, how many operations have finished with their effects visible. The count may lag, but
     * repeated calls must reach {@code wanted} once the work that was queued before the first of them has been done. So a
     * driver needs a native event only after an operation that has been polled for.
     * If this throws, the device counts as lost and its work as ended. Only after a {@link VirtualMachineError} is it
     * first called again, for about a second.
     */
    long poll(long wanted);

    /**
     * Promises to {@linkplain java.util.concurrent.locks.LockSupport#unpark unpark} a thread when an operation has finished, at once if it has.
     * Optional: otherwise the thread polls at growing intervals.
     */
    default boolean wake(Thread waiter, long operation) {
        return false;
    }

    /** Queues an operation that does nothing. The queue is timed, or its {@link #nativeHandle} has been given out. */
    void mark();

    /** How long a finished operation took. The queue is timed, and it is among the last {@link DeviceQueue#DEPTH}. */
    long durationNanos(long operation);

    /** The time from the end of one such operation to the end of a later one. */
    long nanosBetween(long earlier, long later);

    /** Runs a kernel to its end on the calling thread, if that will be quick. The queue is idle. Optional. */
    default boolean runNow(DriverKernel kernel, Grid grid, long[] arguments) {
        return false;
    }

    /**
     * Copies any segment, on or off the heap, to device or shared memory on the calling thread. The queue is idle.
     * Optional: otherwise the data is staged in pinned memory.
     */
    default boolean writeNow(MemorySegment from, long to) {
        return false;
    }

    /** The reverse of {@link #writeNow}. Optional. */
    default boolean readNow(long from, MemorySegment to) {
        return false;
    }

    /** The vendor's queue, for native libraries. A later operation must finish after their work on it. Optional. */
    default OptionalLong nativeHandle() {
        return OptionalLong.empty();
    }

    /** Destroys the queue. It is idle, no other queue waits for it, and this is the last call. */
    void destroy();
}
