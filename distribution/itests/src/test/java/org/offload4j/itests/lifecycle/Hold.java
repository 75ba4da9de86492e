package org.offload4j.itests.lifecycle;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Event;
import org.offload4j.Grid;
import org.offload4j.Program;
import org.offload4j.internal.LifecycleLog.Step;
import org.offload4j.testbackend.control.TestDriver;

/** Keeps the {@code hold} kernels that it launches running until it is released. */
final class Hold implements AutoCloseable {
    private final MemorySegment flags = Arena.global().allocate(JAVA_INT, 2);

    Event launch(DeviceQueue queue, Program program, DeviceBuffer<int[]> out) {
        return queue.launch(program.kernel("hold"), Grid.of(1), flags.address(), out);
    }

    void release() {
        flags.setAtIndex(JAVA_INT, 0, 1);
    }

    /** Lets the kernel end only once a teardown is waiting for it. */
    void releaseWhenDraining() {
        Steps steps = new Steps();
        TestDriver.intercept("DriverQueue.poll", call -> {
            if (steps.of("test").contains(Step.GATE_CLOSED)) {
                release();
            }
            return call.proceed();
        });
    }

    boolean hasKernelEnded() {
        return flags.getAtIndex(JAVA_INT, 1) == 1;
    }

    @Override
    public void close() {
        release();
    }
}
