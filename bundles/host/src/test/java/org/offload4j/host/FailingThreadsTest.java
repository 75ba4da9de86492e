package org.offload4j.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.offload4j.host.TestDevice.await;
import static org.offload4j.host.TestDevice.eventually;
import static org.offload4j.host.TestDevice.launch;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.DeviceLostException;
import org.offload4j.OffloadException;
import org.offload4j.spi.DriverQueue;

/** A thread that cannot start, or that meets an exception, leaves no waiter hanging. */
class FailingThreadsTest {
    /** The work needs six threads: the supervisor, three workers and two helpers. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void aFailureAtAnyThreadStartIsSurvivedOrQueuesNothing(int failing) {
        try (TestDevice device = new TestDevice(3, 3, start -> start == failing)) {
            List<DriverQueue> queues =
                    Stream.generate(device::newQueue).limit(3).toList();
            AtomicInteger refusedRuns = new AtomicInteger();
            if (failing <= 2) {
                assertThatThrownBy(() -> launch(queues.getFirst(), device.kernel(refusedRuns::incrementAndGet), 1))
                        .isInstanceOf(OffloadException.class)
                        .hasMessage("no thread could be started");
            }
            HostKernel workersMeet = device.meeting(3);
            queues.forEach(queue -> launch(queue, workersMeet, 1));
            launch(queues.getFirst(), device.meeting(3), 3);

            await(queues.getFirst(), 2);
            queues.forEach(queue -> await(queue, 1));
            assertThat(queues.getFirst().poll(2)).isEqualTo(2);
            assertThat(refusedRuns).hasValue(0);
            assertThat(device.attemptedStarts).hasValue(7);
        }
    }

    @Test
    void oneWorkerDoesEverythingIfNoOtherThreadEverStarts() {
        try (TestDevice device = new TestDevice(4, 8, start -> start > 2)) {
            AtomicInteger parts = new AtomicInteger();
            HostKernel count = device.kernel((first, end) -> {
                device.blockUntil(() -> device.attemptedStarts.get() > 3);
                parts.addAndGet((int) (end - first));
            });
            List<DriverQueue> queues =
                    Stream.generate(device::newQueue).limit(8).toList();
            queues.forEach(queue -> launch(queue, count, 10));
            queues.forEach(queue -> await(queue, 1));
            assertThat(parts).hasValue(80);
        }
    }

    /** The JDK refuses to call the null address. With two parts, the exception comes while the kernel is shared. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void anExceptionOnAWorkerLosesTheDeviceOnceNoKernelRuns(int parts) {
        try (TestDevice device = new TestDevice(2, 4);
                TestDevice neighbour = new TestDevice(2, 4)) {
            AtomicBoolean begun = new AtomicBoolean();
            AtomicBoolean released = new AtomicBoolean();
            AtomicInteger laterRuns = new AtomicInteger();
            HostKernel later = device.kernel(laterRuns::incrementAndGet);
            HostKernel hold = device.kernel(() -> {
                begun.set(true);
                device.blockUntil(released::get);
            });
            launch(device.newQueue(), hold, 1);
            eventually(begun::get);

            DriverQueue failing = device.newQueue();
            failing.mark();
            launch(failing, new HostKernel(MemorySegment.NULL, true), parts);
            launch(failing, later, 1);
            DriverQueue dependent = neighbour.newQueue();
            dependent.waitFor(failing, 3);
            launch(dependent, later, 1);

            assertThat(eventualFailure(dependent, 2)).hasMessageContaining("waited for a host device that has failed");
            assertThat(failing.poll(3)).isEqualTo(1);
            released.set(true);
            assertThat(eventualFailure(failing, 3)).isInstanceOf(DeviceLostException.class);
            assertThat(laterRuns).hasValue(0);
        }
    }

    private static Throwable eventualFailure(DriverQueue queue, long operation) {
        Throwable[] thrown = new Throwable[1];
        eventually(() -> {
            thrown[0] = catchThrowable(() -> queue.poll(operation));
            return thrown[0] != null;
        });
        return thrown[0];
    }
}
