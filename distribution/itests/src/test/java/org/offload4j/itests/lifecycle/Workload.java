package org.offload4j.itests.lifecycle;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.offload4j.Device;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.DeviceRemovedException;
import org.offload4j.ErrorCode;
import org.offload4j.Event;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.Launch;
import org.offload4j.MemoryKind;
import org.offload4j.Offload;
import org.offload4j.Program;
import org.offload4j.itests.support.Checkout;
import org.offload4j.testbackend.control.RecordedCall;
import org.offload4j.testbackend.control.TestDriver;

/** One of everything that a teardown has to deal with on a device, all left open. */
final class Workload {
    final Device device;
    final Program program;
    final DeviceQueue queue;
    final DeviceBuffer<int[]> values;

    private final Kernel increment;
    private final Launch launch;
    private final DeviceBuffer<int[]> pinned;
    private final DeviceBuffer<int[]> shared;
    private final MemorySegment view;

    Workload(Device device) {
        this(device, true);
    }

    /** A view of shared memory would stand in the way of a reload. */
    Workload(Device device, boolean viewShared) {
        this.device = device;
        program = device.compile(Checkout.kernel("lifecycle.c"));
        increment = program.kernel("increment");
        queue = device.newQueue();
        values = queue.upload(new int[3]);
        launch = increment.bind(Grid.of(3), 3, values);
        pinned = device.allocate(int[].class, 3, MemoryKind.PINNED);
        shared = device.allocate(int[].class, 3, MemoryKind.SHARED);
        view = (viewShared ? shared : pinned).segment();
        device.allocate(8 << 20).close();
        assertThat(device.memory().cachedBytes()).isPositive();
        assertWorks();
    }

    /** Loads both of the test backend's devices, and leaves the first with work that only a teardown lets end. */
    static List<Workload> onTestBackend(Offload offload, Hold hold) {
        List<Workload> both = List.of(new Workload(offload.device("test:0")), new Workload(offload.device("test:1")));
        both.getFirst().leavePending(hold);
        hold.releaseWhenDraining();
        return both;
    }

    /** Closes a buffer that a held kernel has yet to write. */
    Event leavePending(Hold hold) {
        Event held;
        try (var out = device.allocate(int[].class, 1)) {
            held = hold.launch(queue, program, out);
        }
        assertThat(device.memory().pendingBytes()).isPositive();
        return held;
    }

    void assertWorks() {
        queue.upload(new int[] {1, 2, 3}, values);
        queue.launch(launch);
        queue.copy(values, pinned);
        assertThat(queue.download(pinned)).containsExactly(2, 3, 4);
    }

    /** Every use is refused, every close is accepted, and none of it reaches the driver. */
    void assertRevoked(ErrorCode code) {
        List<RecordedCall> calls = TestDriver.calls();
        long polls = TestDriver.count("DriverQueue.poll");
        List<ThrowingCallable> uses = List.of(
                () -> device.allocate(16),
                device::newQueue,
                device::memory,
                device::trim,
                () -> device.compile(Checkout.kernel("lifecycle.c")),
                () -> program.kernel("increment"),
                () -> increment.bind(Grid.of(3), 3, values),
                () -> queue.launch(launch),
                () -> queue.run(launch),
                () -> queue.upload(new int[3], values),
                () -> queue.download(values),
                () -> queue.copy(values, pinned),
                () -> queue.fill(shared, 1),
                shared::segment);
        assertThat(uses)
                .allSatisfy(use -> assertThatThrownBy(use)
                        .isInstanceOfSatisfying(
                                DeviceRemovedException.class,
                                e -> assertThat(e.code()).isEqualTo(code)));
        assertThatThrownBy(() -> view.get(JAVA_INT, 0)).isInstanceOf(IllegalStateException.class);
        close();
        close();
        assertThat(TestDriver.calls()).isEqualTo(calls);
        assertThat(TestDriver.count("DriverQueue.poll")).isEqualTo(polls);
    }

    void close() {
        values.close();
        pinned.close();
        shared.close();
        program.close();
        queue.close();
    }
}
