package org.offload4j.testbackend.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.offload4j.MemoryKind.DEVICE;
import static org.offload4j.MemoryKind.SHARED;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.host.HostDevice;
import org.offload4j.host.Machine;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.DriverQueue;

/** Plays a careless runtime, since a strict driver that noticed nothing would make other tests pass for no reason. */
class TestDriverTest {
    private static final long BYTES = 4096;

    private DeviceDriver device;
    private DeviceDriver unused;
    private Runnable deinitPlugin;

    @BeforeEach
    void start() throws Exception {
        TestDriver.reset();
        var started = TestDriver.startPlugin(
                "1.0.0", () -> List.of(new HostDevice(Machine.describe()), new HostDevice(Machine.describe())));
        device = started.getKey().getFirst();
        unused = started.getKey().getLast();
        deinitPlugin = started.getValue();
        device.init();
    }

    @Test
    void aProperLifeIsRecordedAndBreaksNoRule() {
        long address = device.allocate(DEVICE, BYTES);
        DriverQueue queue = device.createQueue(false);
        queue.fill(DEVICE, address, 7, 1, BYTES);
        await(queue, 1);
        queue.destroy();
        device.free(DEVICE, address, BYTES);
        device.deinit();
        deinitPlugin.run();

        assertThat(TestDriver.violations()).isEmpty();
        assertThat(TestDriver.names())
                .containsExactly(
                        "Plugin.init",
                        "DeviceDriver.init",
                        "DeviceDriver.allocate",
                        "DeviceDriver.createQueue",
                        "DriverQueue.fill",
                        "DriverQueue.destroy",
                        "DeviceDriver.free",
                        "DeviceDriver.deinit",
                        "Plugin.deinit");
        assertThat(TestDriver.calls())
                .contains(new RecordedCall("DeviceDriver.allocate", "test:0", "1.0.0", List.of(DEVICE, BYTES)));
        assertThat(TestDriver.count("DriverQueue.poll")).isPositive();
    }

    @Test
    void callsOutsideALifeAreRefused() {
        assertViolation(() -> unused.allocate(DEVICE, BYTES), "the device is not initialised");
        assertViolation(device::init, "already initialised");
        device.deinit();
        assertViolation(() -> device.createQueue(false), "the device has been deinitialised");
        deinitPlugin.run();
        assertViolation(unused::init, "the plugin has been deinitialised");
        assertViolation(deinitPlugin, "the plugin has been deinitialised");
    }

    @Test
    void aCallThatWasHeldUntilAfterTheDeinitIsRefused() {
        TestDriver.intercept("DeviceDriver.allocate", call -> {
            device.deinit();
            return call.proceed();
        });
        assertViolation(() -> device.allocate(DEVICE, BYTES), "the device has been deinitialised");
    }

    @Test
    void nothingCanBeGivenBackTwiceOrUsedAfterwards() {
        long address = device.allocate(DEVICE, BYTES);
        assertViolation(() -> device.free(SHARED, address, BYTES), "no such memory");
        device.free(DEVICE, address, BYTES);
        assertViolation(() -> device.free(DEVICE, address, BYTES), "no such memory");
        assertViolation(() -> device.unregister(Arena.ofAuto().allocate(BYTES)), "no such memory");
        DriverQueue queue = device.createQueue(false);
        assertViolation(() -> queue.fill(DEVICE, address, 0, 1, BYTES), "memory that is not live");
        queue.destroy();
        assertViolation(queue::destroy, "the queue has been destroyed");
    }

    @Test
    void whatQueuedWorkUsesCannotBeGivenBack() {
        long address = device.allocate(DEVICE, BYTES);
        DriverQueue queue = device.createQueue(false);
        DriverQueue follower = device.createQueue(false);
        queue.fill(DEVICE, address + 8, 0, 1, 8);
        follower.waitFor(queue, 1);
        assertViolation(() -> device.free(DEVICE, address, BYTES), "queued work still uses 4096 bytes");
        assertViolation(follower::destroy, "queued work still uses a queue");
        await(queue, 1);
        device.free(DEVICE, address, BYTES);
        assertViolation(queue::destroy, "queued work still uses a queue");
    }

    @Test
    void callsOnOneQueueMustNotOverlap() {
        DriverQueue queue = device.createQueue(false);
        TestDriver.intercept("DriverQueue.mark", call -> queue.poll(0));
        assertViolation(queue::mark, "another call on the queue is in progress");
    }

    @Test
    void deinitReportsWhatIsStillLive() {
        device.allocate(DEVICE, BYTES);
        device.createQueue(false);
        unused.init();
        device.deinit();
        deinitPlugin.run();
        assertThat(TestDriver.violations())
                .containsExactly(
                        "DeviceDriver.deinit on test:0: still live: a queue",
                        "DeviceDriver.deinit on test:0: still live: 4096 bytes of DEVICE memory",
                        "Plugin.deinit on test: test:1 is still initialised");
    }

    @Test
    void anOperationCanBeAlteredSkippedOrDeclined() {
        long address = device.allocate(DEVICE, BYTES);
        DriverQueue queue = device.createQueue(false);
        try (var _ = TestDriver.intercept("DriverQueue.fill", call -> {
            call.arguments()[2] = 5L;
            return call.proceed();
        })) {
            queue.fill(DEVICE, address, 1, 1, 2);
        }
        try (var _ = TestDriver.intercept("DriverQueue.fill", call -> true)) {
            queue.fill(DEVICE, address, 2, 1, 2);
        }
        try (var _ = TestDriver.decline("DriverQueue.fill")) {
            assertThat(queue.fill(DEVICE, address, 3, 1, 2)).isFalse();
        }
        queue.fill(DEVICE, address, 4, 1, 1);
        await(queue, 3);

        byte[] bytes = new byte[2];
        queue.readNow(address, MemorySegment.ofArray(bytes));
        assertThat(bytes).containsExactly(4, 5);
        assertThat(TestDriver.violations()).isEmpty();
    }

    @Test
    void aDeviceLivesUpToItsAlteredDescription() {
        TestDriver.limitDevices(2 * BYTES, Set.of());
        assertThat(device.info().memoryBytes()).isEqualTo(2 * BYTES);
        device.allocate(DEVICE, BYTES);
        assertThat(device.freeMemory()).hasValue(BYTES);
        assertThatThrownBy(() -> device.allocate(DEVICE, 2 * BYTES)).isInstanceOf(OutOfDeviceMemoryException.class);
        assertViolation(() -> device.allocate(SHARED, BYTES), "lacks SHARED_MEMORY");
    }

    @Test
    void aMisspeltNameIsRejected() {
        assertThatThrownBy(() -> TestDriver.count("DeviceDriver.alloc")).hasMessageContaining("DeviceDriver.alloc");
    }

    private static void assertViolation(Runnable call, String problem) {
        int before = TestDriver.violations().size();
        assertThatThrownBy(call::run).isInstanceOf(IllegalStateException.class);
        assertThat(TestDriver.violations())
                .hasSize(before + 1)
                .last()
                .asString()
                .contains(problem);
    }

    private static void await(DriverQueue queue, long operation) {
        while (queue.poll(operation) < operation) {
            Thread.yield();
        }
    }
}
