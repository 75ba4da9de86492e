package org.offload4j.runtime.buffer;

import org.offload4j.MemoryKind;
import org.offload4j.runtime.device.Owner;
import org.offload4j.runtime.queue.DeviceQueues;
import org.offload4j.runtime.queue.WorkQueue;

/** In checked mode, fills new buffers so that reading what was never written shows in the results. */
public final class FreshMemory {
    /** These bytes make NaN as a half, a float or a double, and -1 as an integer. */
    private static final byte PATTERN = -1;

    private FreshMemory() {}

    /** Blocks until the fill has ended, because any queue may use the buffer next. */
    public static void fill(Allocation allocation, DevicePools pools, DeviceQueues queues, Owner owner) {
        if (allocation.kind() == MemoryKind.PINNED) {
            pools.device.insideGate(() -> allocation.fill(PATTERN));
            return;
        }
        WorkQueue queue = queues.create(owner, false);
        try {
            new Transfers(queue, pools)
                    .fill(BufferRange.of(allocation, ElementType.BYTE), Byte.toUnsignedLong(PATTERN));
            queue.await(queue.end());
        } finally {
            queue.close();
        }
    }
}
