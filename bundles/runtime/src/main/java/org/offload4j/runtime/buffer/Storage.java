package org.offload4j.runtime.buffer;

import org.offload4j.MemoryKind;
import org.offload4j.runtime.device.DeviceAccess;
import org.offload4j.runtime.queue.Resource;

/** What a buffer is a range of: an {@link Allocation}, a {@link WrappedSegment}, or a variable of a program. */
public interface Storage {
    DeviceAccess device();

    MemoryKind kind();

    /** Where it starts. A reload changes this, so it holds only inside the gate or after {@link #keepInPlace}. */
    long address();

    /** What queued work has to keep alive. */
    Resource resource();

    boolean isClosed();

    /** Whether a forced reload has closed it. */
    boolean isRevoked();

    void keepInPlace();
}
