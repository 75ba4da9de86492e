package org.offload4j.itests.lifecycle;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.offload4j.itests.lifecycle.Waits.until;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.offload4j.Device;
import org.offload4j.DeviceInfo;
import org.offload4j.DeviceQueue;
import org.offload4j.Event;
import org.offload4j.Grid;
import org.offload4j.HeapSettings;
import org.offload4j.MemoryKind;
import org.offload4j.Offload;
import org.offload4j.Program;
import org.offload4j.itests.support.Checkout;
import org.offload4j.testbackend.control.TestDriver;

/** A short use of the test backend, for {@link SpiFailureIT} to repeat with each of its SPI calls failing. */
enum Scenario {
    START {
        @Override
        Script prepare(Offload offload, Hold hold) {
            return new Script(() -> {
                offload.backends().start("test");
                assertThat(offload.defaultDevice().info()).isNotNull();
                offload.device("test:0").allocate(1);
            });
        }

        @Override
        boolean startsTheBackend() {
            return true;
        }
    },

    TRANSFERS {
        @Override
        Script prepare(Offload offload, Hold hold) {
            return new Script(() -> transfer(offload));
        }
    },

    /** The same work on a driver that declines every optional operation, so that the runtime stages the data. */
    STAGED_TRANSFERS {
        @Override
        Script prepare(Offload offload, Hold hold) {
            Stream.of("writeNow", "readNow", "fill", "copyPeer", "waitFor")
                    .forEach(method -> TestDriver.decline("DriverQueue." + method));
            return new Script(() -> transfer(offload));
        }
    },

    /** Whatever fails, the arena can be closed in the end. */
    WRAPPED_AND_LATER {
        @Override
        @SuppressWarnings("MustBeClosedChecker")
        Script prepare(Offload offload, Hold hold) {
            Arena arena = Arena.ofShared();
            MemorySegment segment = arena.allocateFrom(JAVA_INT, 1, 2);
            return new Script(
                    () -> {
                        Device device = offload.device("test:0");
                        try (var wrapped = device.wrap(int[].class, segment)) {
                            Waits.join(device.newQueue()
                                    .downloadAsync(wrapped)
                                    .thenAccept(values -> assertThat(values).containsExactly(1, 2)));
                        }
                    },
                    arena::close);
        }
    },

    LAUNCHES {
        @Override
        Script prepare(Offload offload, Hold hold) {
            return new Script(() -> {
                Device device = offload.device("test:0");
                try (Program program = device.compile(Checkout.kernel("lifecycle.c"));
                        DeviceQueue queue = device.newQueue();
                        var values = queue.upload(new int[] {1, 2})) {
                    assertThat(program.warnings()).isEmpty();
                    queue.run(program.kernel("increment"), Grid.of(2), 2, values);
                    queue.launch(program.kernel("increment"), Grid.of(2), 2, values);
                    assertThat(queue.download(values)).containsExactly(3, 4);
                }
            });
        }
    },

    /** A tracked heap makes each launch three operations: the kernel and two copies back. */
    WATCHED_LAUNCHES {
        @Override
        Script prepare(Offload offload, Hold hold) {
            Device device = offload.device("test:0");
            device.resetHeap(new HeapSettings(1 << 20, HeapSettings.Allocator.REUSING, true));
            return new Script(
                    () -> {
                        Program program = device.compile(Checkout.kernel("moving.c"));
                        DeviceQueue queue = device.newQueue();
                        queue.launch(program.kernel("add_through_heap"), Grid.of(1), 2L);
                        assertThat(queue.download(program.global("total", long[].class)))
                                .containsExactly(3);
                        device.resetHeap();
                    },
                    // It is refused for as long as the runtime counts a launch as unfinished.
                    () -> Waits.untilNotBusy(
                            () -> device.resetHeap(new HeapSettings(1 << 20, HeapSettings.Allocator.BUMP, false))));
        }
    },

    TIMES_AND_NATIVE_HANDLES {
        @Override
        Script prepare(Offload offload, Hold hold) {
            TestDriver.intercept("DriverQueue.nativeHandle", call -> OptionalLong.of(7));
            return new Script(() -> {
                Device device = offload.device("test:0");
                DeviceQueue queue = device.newTimedQueue();
                Event first = queue.fill(device.allocate(int[].class, 4), 1);
                assertThat(first.elapsed()).isGreaterThanOrEqualTo(Duration.ZERO);
                assertThat(queue.mark().elapsedSince(first)).isGreaterThanOrEqualTo(Duration.ZERO);
                DeviceQueue lent = device.newQueue();
                assertThat(lent.nativeHandle()).isEqualTo(7);
                lent.finish();
            });
        }
    },

    /** Everything is closed under a kernel that still runs, while another queue and another thread wait for it. */
    DEFERRED_RELEASES {
        @Override
        Script prepare(Offload offload, Hold hold) {
            Device device = offload.device("test:0");
            Program program = device.compile(Checkout.kernel("lifecycle.c"));
            var out = device.allocate(int[].class, Scenario.UNPOOLED_BYTES / Integer.BYTES);
            Event held = hold.launch(device.newQueue(), program, out);
            DeviceQueue follower = device.newQueue();
            return new Script(() -> {
                follower.waitFor(held);
                out.close();
                program.close();
                TestDriver.intercept("DriverQueue.wake", call -> {
                    hold.release();
                    return call.proceed();
                });
                CompletableFuture<Void> waiter = held.toCompletionStage().toCompletableFuture();
                until("the waiter has been told", waiter::isDone);
                Waits.join(waiter);
                until("the buffer has been freed", () -> device.memory().pendingBytes() == 0);
            });
        }
    },

    /** The second device takes source, as OpenCL does, and so is asked what it has built. */
    SOURCE {
        @Override
        void beforeStart() {
            disguiseSecondDevice("opencl");
        }

        @Override
        Script prepare(Offload offload, Hold hold) {
            offload.device("test:0").compile(Checkout.kernel("lifecycle.c"));
            return new Script(() -> offload.device("test:1").compile(Checkout.kernel("lifecycle.c")));
        }
    },

    /** The second device takes PTX, which can call the vendor's own {@code malloc}. */
    VENDOR_HEAP {
        @Override
        void beforeStart() {
            disguiseSecondDevice("sm_80");
        }

        @Override
        Script prepare(Offload offload, Hold hold) {
            offload.device("test:0").compile(Checkout.kernel("lifecycle.c"));
            byte[] ptx = """
                    .version 7.0
                    .target sm_80
                    .address_size 64
                    .extern .func (.param .b64 block) malloc(.param .b64 bytes);
                    .visible .entry nothing() { ret; }
                    """.getBytes(US_ASCII);
            return new Script(() -> offload.device("test:1").load("malloc.ptx", ptx));
        }
    },

    /** Whether the new code takes over or the old comes back, the handles keep their data. */
    RELOAD {
        @Override
        Script prepare(Offload offload, Hold hold) {
            Device device = offload.device("test:0");
            Program program = device.compile(Checkout.kernel("moving.c"));
            var add = program.kernel("add_through_heap");
            var total = program.global("total", long[].class);
            DeviceQueue queue = device.newTimedQueue();
            queue.upload(new long[] {5}, total);
            var values = queue.upload(new int[] {1, 2, 3});
            queue.mark();
            return new Script(() -> offload.backends().reload("test"), () -> {
                queue.launch(add, Grid.of(1), 2L);
                assertThat(queue.download(total)).containsExactly(7);
                assertThat(queue.download(values)).containsExactly(1, 2, 3);
            });
        }
    },

    STOP {
        @Override
        Script prepare(Offload offload, Hold hold) {
            Workload.onTestBackend(offload, hold);
            return new Script(() -> offload.backends().stop("test"));
        }
    };

    /** The sweep sets the pools' threshold to less, so that closing such a buffer reaches the driver. */
    static final int UNPOOLED_BYTES = 4 << 20;

    /**
     * What a run does.
     *
     * @param failing the calls during which the driver fails; it ends at the first exception
     * @param afterwards what must still work, with a sound driver, unless the device was lost
     */
    record Script(Runnable failing, Runnable afterwards) {
        Script(Runnable failing) {
            this(failing, () -> {});
        }
    }

    /** Does all that comes before the failure. */
    abstract Script prepare(Offload offload, Hold hold);

    void beforeStart() {}

    boolean startsTheBackend() {
        return false;
    }

    private static void transfer(Offload offload) {
        Device near = offload.device("test:0");
        Device far = offload.device("test:1");
        DeviceQueue queue = near.newQueue();
        DeviceQueue farQueue = far.newQueue();
        var values = queue.upload(new int[] {1, 2, 3, 4});
        var pinned = near.allocate(int[].class, 2, MemoryKind.PINNED);
        var copy = far.allocate(int[].class, 4);
        queue.fill(pinned, 9);
        queue.copy(pinned, values.slice(2, 2));
        farQueue.waitFor(queue.copy(values, copy));
        assertThat(farQueue.download(copy)).containsExactly(1, 2, 9, 9);
        near.allocate(byte[].class, UNPOOLED_BYTES, MemoryKind.SHARED).close();
        pinned.close();
        assertThat(near.memory().liveBytes()).isPositive();
        queue.close();
        near.trim();
    }

    /** The host cannot load that architecture's code, so it loads the first device's image in its place. */
    private static void disguiseSecondDevice(String architecture) {
        TestDriver.intercept("DeviceDriver.info", call -> {
            DeviceInfo real = (DeviceInfo) call.proceed();
            return new DeviceInfo(
                    real.name(),
                    real.identity(),
                    real.type(),
                    call.target().equals("test:1") ? architecture : real.architecture(),
                    real.computeUnits(),
                    real.memoryBytes(),
                    real.capabilities());
        });
        AtomicReference<Object> hostImage = new AtomicReference<>();
        TestDriver.intercept("DeviceDriver.load", call -> {
            hostImage.compareAndSet(null, call.arguments()[0]);
            call.arguments()[0] = hostImage.get();
            return call.proceed();
        });
    }
}
