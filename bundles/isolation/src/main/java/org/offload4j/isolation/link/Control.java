package org.offload4j.isolation.link;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.offload4j.DeviceInfo;
import org.offload4j.MemoryKind;
import org.offload4j.Parameter;
import org.offload4j.spi.ArgumentLayout;
import org.offload4j.spi.BuiltKernel;
import org.offload4j.spi.LaunchLimits;

/**
 * What the parent can ask of the child, and wait for. Most methods are those of the SPI. A device is its ordinal, and a queue,
 * program or kernel is a number that the child has given it. The types must be ones that {@link Codec} knows.
 */
public interface Control {
    record Backend(Optional<String> unavailable, String notes, List<Offered> devices) {}

    /** A device. It is {@code direct} if it uses the process's own memory, which can then be shared memory. */
    record Offered(DeviceInfo info, Optional<Integer> rank, boolean direct) {}

    record Loaded(long program, String buildLog) {}

    record Found(long kernel, LaunchLimits limits, boolean takesAggregates) {}

    /** Starts the backend, with the given system properties and manifest. The child notes a crash in the memory. */
    Backend open(Map<String, String> properties, Map<String, String> headers, SharedMemory crash);

    /** Stops the backend. The child then ends when its input does. */
    void close();

    void ping();

    /** Returns whether its allocations are aligned. */
    boolean init(int device);

    void afterQueues(int device);

    long allocate(int device, MemoryKind kind, long bytes);

    void free(int device, MemoryKind kind, long address, long bytes);

    /** Maps memory that a direct device is to use in place of its own. */
    void map(int device, SharedMemory memory);

    void unmap(SharedMemory memory);

    long register(int device, SharedMemory pages);

    void unregister(int device, SharedMemory pages);

    Optional<Long> freeMemory(int device);

    /** Tries whether the driver can fill device memory with elements of a width. */
    boolean canFill(int device, int width);

    void sizeVendorHeap(int device, long bytes);

    void sizeStack(int device, long bytes);

    long createQueue(int device, boolean timed, SharedMemory ring);

    long durationNanos(long queue, long operation);

    long nanosBetween(long queue, long earlier, long later);

    void destroy(long queue);

    Loaded load(int device, byte[] image);

    List<BuiltKernel> builtKernels(long program);

    Found kernel(long program, String symbol, List<Parameter> parameters, ArgumentLayout layout);

    long global(long program, String symbol);

    void unload(long program);
}
