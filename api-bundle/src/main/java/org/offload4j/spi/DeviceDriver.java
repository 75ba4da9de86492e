package org.offload4j.spi;

import java.lang.foreign.MemorySegment;
import java.util.OptionalLong;
import org.offload4j.DeviceInfo;
import org.offload4j.ErrorCode;
import org.offload4j.MemoryKind;
import org.offload4j.OutOfDeviceMemoryException;
import org.osgi.annotation.versioning.ConsumerType;

/** One device of a plugin. Its methods may be called concurrently, and all but {@link #info} only once initialised. */
@ConsumerType
public interface DeviceDriver {
    /** What every address from {@link #allocate} is a multiple of. */
    int ALIGNMENT = 256;

    /** Describes the device. */
    DeviceInfo info();

    /** Prepares the device, just before its first use. If this throws it is called again at the next use. */
    default void init() {}

    /**
     * Destroys what the device's queues shared. They have all gone, and programs and memory are next. If it is the runtime
     * that stops and the plugin stays, new queues may follow, and this again.
     */
    default void afterQueues() {}

    /** Undoes {@link #init}. Every queue, program and block of memory has been given back. */
    default void deinit() {}

    /**
     * Allocates memory that the runtime will divide among buffers, by adding offsets to the address.
     *
     * @param kind device memory, or shared memory if the device has that capability; never pinned
     * @param bytes a positive multiple of {@link #ALIGNMENT}, no more than the device's memory
     * @throws OutOfDeviceMemoryException if there is no room
     */
    long allocate(MemoryKind kind, long bytes);

    /** Frees what {@link #allocate} gave for the same kind and size. No queued work uses it. */
    void free(MemoryKind kind, long address, long bytes);

    /** Pins whole pages that the runtime owns, and returns the address that queues and kernels are to use for them. */
    default long register(MemorySegment pages) {
        return pages.address();
    }

    /** Undoes {@link #register}. No queued work uses the pages, and they are still allocated. */
    default void unregister(MemorySegment pages) {}

    /**
     * Whether copies, fills and kernels can use a range of the process's own memory, at its own address and with no
     * registration. If so, they get it as {@link MemoryKind#SHARED}, and the runtime keeps it mapped while they do. It may be
     * empty, read-only, a mapped file, or aligned only to its elements. Optional: otherwise {@link org.offload4j.Device#wrap} is refused.
     */
    default boolean reaches(long address, long bytes) {
        return false;
    }

    /** The bytes that are free, if the driver can tell. */
    default OptionalLong freeMemory() {
        return OptionalLong.empty();
    }

    /** Makes a queue. Only a timed one is asked for times. */
    DriverQueue createQueue(boolean timed);

    /**
     * Loads an image, which has been checked to be whole and built for the device's architecture. The array may be
     * kept, and must not be changed. A device whose {@link CodeFormat} has no compiler, or whose architecture is {@code
     * opencl}, gets source with its headers written in, and throws with {@link ErrorCode#COMPILE_FAILED} if that does not
     * build.
     */
    DriverProgram load(byte[] image);

    /** Told before the load of an image that calls the vendor's own {@code malloc}, with the size that heap should have. */
    default void sizeVendorHeap(long bytes) {}

    /** Told before each load, if the user has chosen a size for each work-item's stack. At most 512 KiB. */
    default void sizeStack(long bytes) {}

    /** Whether {@link #allocate} keeps to {@link #ALIGNMENT}. If not, the runtime asks for more and aligns by itself. */
    default boolean alignsAllocations() {
        return true;
    }
}
