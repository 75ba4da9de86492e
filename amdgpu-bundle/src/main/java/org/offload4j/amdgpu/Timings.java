package org.offload4j.amdgpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/** When a timed queue's recent operations started and ended. A signal holds its times only until it is used again. */
final class Timings {
    /** What the runtime gives for work that it did not profile. */
    private static final long UNKNOWN = 0;

    private static final long[] NO_TIMES = {UNKNOWN, UNKNOWN};

    private final AmdgpuDevice device;
    private final long[] starts = new long[DeviceQueue.DEPTH];
    private final long[] ends = new long[DeviceQueue.DEPTH];
    private long started;

    Timings(AmdgpuDevice device) {
        this.device = device;
    }

    /** For each finished step of an operation, in order. */
    void note(Step step, long operation) {
        long[] times;
        try {
            times = device.hsa.read(
                    step.isCopy
                            ? HsaFunction.hsa_amd_profiling_get_async_copy_time
                            : HsaFunction.hsa_amd_profiling_get_dispatch_time,
                    step.isCopy ? new long[] {step.signal} : new long[] {device.gpu.agent(), step.signal},
                    out -> out.asSlice(0, 2 * Long.BYTES).toArray(JAVA_LONG));
        } catch (Throwable e) {
            // The work itself has been done, so only a question about its time fails.
            times = NO_TIMES;
        }
        if (started < operation) {
            started = operation;
            starts[slot(operation)] = times[0];
        }
        ends[slot(operation)] = times[1];
    }

    long duration(long operation) {
        return nanos(starts[slot(operation)], ends[slot(operation)]);
    }

    long between(long earlier, long later) {
        return nanos(ends[slot(earlier)], ends[slot(later)]);
    }

    private long nanos(long from, long to) {
        if (from == UNKNOWN || to == UNKNOWN) {
            throw new OffloadException(ErrorCode.BACKEND_FAILURE, "the driver failed to give this operation's time");
        }
        return Math.round(Math.max(0, to - from) * 1e9 / device.ticksPerSecond);
    }

    private static int slot(long operation) {
        return (int) (operation % DeviceQueue.DEPTH);
    }
}
