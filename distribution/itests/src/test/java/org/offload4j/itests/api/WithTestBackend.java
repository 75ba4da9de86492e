package org.offload4j.itests.api;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.util.EnumSet;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.offload4j.Capability;
import org.offload4j.Device;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Event;
import org.offload4j.Grid;
import org.offload4j.MemoryKind;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.Program;
import org.offload4j.itests.support.Checkout;
import org.offload4j.testbackend.control.TestDriver;

/** A runtime for each test, with the strict test backend beside the host. It must end with no violation. */
abstract class WithTestBackend {
    static final long MIB = 1 << 20;
    static final long DEVICE_BYTES = 256 * MIB;

    Offload offload;
    Device device;
    DeviceQueue queue;
    Program program;

    @BeforeEach
    void open() {
        TestDriver.reset();
        TestDriver.limitDevices(DEVICE_BYTES, EnumSet.allOf(Capability.class));
        offload = Offload.open();
        offload.backends().install(Checkout.jar("distribution/test-backend"));
        device = offload.device("test:0");
        queue = device.newQueue();
        program = device.compile(Checkout.kernel("api.c"));
    }

    @AfterEach
    void close() {
        offload.close();
        assertThat(TestDriver.violations()).isEmpty();
        assertThat(TestDriver.names()).contains("Plugin.deinit");
    }

    /** A kernel that occupies a queue until it is released, at the latest when this is closed. */
    final class Hold implements AutoCloseable {
        final Event event;
        private final MemorySegment flag;

        Hold(DeviceQueue held) {
            // Pinned, so that it leaves the device's memory to the test.
            var buffer = held.device().allocate(int[].class, 1, MemoryKind.PINNED);
            flag = buffer.segment();
            flag.set(JAVA_INT, 0, 0);
            event = held.launch(program.kernel("hold"), Grid.of(1), buffer);
        }

        void release() {
            flag.set(JAVA_INT, 0, 1);
        }

        @Override
        public void close() {
            release();
        }
    }

    static void assertFails(ThrowingCallable call, ErrorCode code, String... words) {
        assertThatThrownBy(call).isInstanceOfSatisfying(OffloadException.class, e -> {
            assertThat(e.code()).as(e.getMessage()).isEqualTo(code);
            assertThat(e.getMessage()).hasLineCount(1).contains(words.length == 0 ? new String[] {""} : words);
        });
    }

    static void eventually(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            assertThat(Thread.interrupted()).as("timed out").isFalse();
            LockSupport.parkNanos(1_000_000);
        }
    }

    /** Starts a task, and returns when it has gone to sleep. */
    static <T> Future<T> blocked(Callable<T> task, Consumer<Thread> then) {
        FutureTask<T> result = new FutureTask<>(task);
        Thread thread = Thread.ofPlatform().daemon().start(result);
        eventually(() -> thread.getState() == Thread.State.TIMED_WAITING || result.isDone());
        assertThat(result.isDone()).as("the task blocks").isFalse();
        then.accept(thread);
        return result;
    }
}
