package org.offload4j.cuda;

import java.util.Arrays;
import org.offload4j.spi.Releases;

/** One stream's events. Taking an event back allocates nothing, so it cannot fail an operation that is already queued. */
final class EventPool {
    private final BoundContext context;
    private final int flags;
    private long[] all = new long[0];
    private long[] idle = new long[0];
    private int count;
    private int idleCount;

    EventPool(BoundContext context, boolean timed) {
        this.context = context;
        flags = timed ? 0 : Cuda.CU_EVENT_DISABLE_TIMING;
    }

    /** Records an event at the end of a stream, and returns it. */
    long record(long stream) {
        if (idleCount == 0) {
            create();
        }
        context.call(CudaFunction.cuEventRecord, idle[idleCount - 1], stream);
        return idle[--idleCount];
    }

    private void create() {
        if (count == all.length) {
            idle = new long[2 * count + 8];
            all = Arrays.copyOf(all, idle.length);
        }
        long event = context.get(CudaFunction.cuEventCreate, flags);
        all[count++] = event;
        recycle(event);
    }

    /** Takes an event back. Zero stands for none. */
    void recycle(long event) {
        if (event != 0) {
            idle[idleCount++] = event;
        }
    }

    void destroy(Releases releases) {
        Arrays.stream(all, 0, count)
                .forEach(event -> releases.attempt(() -> context.release(CudaFunction.cuEventDestroy_v2, event)));
    }
}
