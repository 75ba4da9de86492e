package org.offload4j.itests.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.offload4j.Device;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.Program;
import org.offload4j.itests.support.Checkout;
import org.offload4j.testbackend.control.TestDriver;

/** Closing in any order, from any thread. The test backend reports whatever is freed twice, early or never. */
class ClosingIT extends WithTestBackend {
    @Test
    void everyOrderOfClosingIsSafe() throws Exception {
        Random random = new Random(1);
        for (int round = 0; round < 40; round++) {
            Offload scope = offload.newScope();
            List<AutoCloseable> handles = new ArrayList<>(List.of(scope));
            var previous = scope.device("test:1").allocate(float[].class, MIB);
            for (String id : List.of("test:0", "test:1")) {
                Device on = scope.device(id);
                DeviceQueue onQueue = on.newQueue();
                Program onProgram = on.compile(Checkout.kernel("api.c"));
                var x = on.allocate(float[].class, MIB);
                onQueue.copy(previous, x);
                onQueue.launch(onProgram.kernel("saxpy"), Grid.of(MIB), MIB, 1, x, x);
                handles.addAll(List.of(onQueue, onProgram, x, x, previous));
                previous = x;
            }
            if (round % 4 == 0) {
                handles.add(() -> offload.backends().stop("test"));
            }
            Collections.shuffle(handles, random);
            for (AutoCloseable handle : handles) {
                handle.close();
            }
            offload.backends().start("test");
            assertThat(offload.device("test:1").memory().liveBuffers()).isZero();
        }
    }

    @Test
    void aCloseThatRacesWithLaunchesNeverHandsOutABlockInUse() throws Exception {
        Kernel saxpy = program.kernel("saxpy");
        var ones = queue.upload(new float[] {1});
        AtomicReference<DeviceBuffer<float[]>> victim = new AtomicReference<>(queue.upload(new float[1]));
        AtomicBoolean done = new AtomicBoolean();
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            Callable<Long> launcher = () -> {
                long launched = 0;
                for (DeviceQueue own = device.newQueue(); !done.get() || launched == 0; Thread.yield()) {
                    try {
                        own.launch(saxpy, Grid.of(1), 1, 1, ones, victim.get());
                        launched++;
                    } catch (OffloadException e) {
                        assertThat(e.code()).isEqualTo(ErrorCode.CLOSED);
                    }
                }
                return launched;
            };
            List<Future<Long>> launchers = List.of(threads.submit(launcher), threads.submit(launcher));
            try {
                for (int round = 0; round < 5000; round++) {
                    victim.get().close();
                    var reused = queue.upload(new float[] {0});
                    Thread.yield();
                    assertThat(queue.download(reused)).containsExactly(0);
                    victim.set(reused);
                    Thread.yield();
                }
            } finally {
                done.set(true);
            }
            for (Future<Long> launched : launchers) {
                assertThat(launched.get()).isPositive();
            }
        }
    }

    @Test
    void aScopeThatClosesUnderItsThreadsLeavesNothing() throws Exception {
        for (int round = 0; round < 100; round++) {
            Offload scope = offload.newScope();
            Device scoped = scope.device("test:1");
            CountDownLatch working = new CountDownLatch(2);
            Callable<ErrorCode> maker = () -> {
                working.countDown();
                try {
                    for (int i = 0; i < 200; i++) {
                        scoped.newQueue().upload(new int[8]);
                    }
                    return ErrorCode.CLOSED;
                } catch (OffloadException e) {
                    return e.code();
                }
            };
            try (ExecutorService threads = Executors.newCachedThreadPool()) {
                List<Future<ErrorCode>> makers = List.of(threads.submit(maker), threads.submit(maker));
                working.await();
                scope.close();
                for (Future<ErrorCode> code : makers) {
                    assertThat(code.get()).isEqualTo(ErrorCode.CLOSED);
                }
            }
        }
        Device watcher = offload.device("test:1");
        eventually(() -> watcher.trim() == 0 && watcher.memory().reservedBytes() == 0);
        eventually(() -> TestDriver.count("DriverQueue.destroy") == TestDriver.count("DeviceDriver.createQueue") - 1);
    }

    @Test
    void virtualThreadsThatYieldReachTheRightDeviceAndFreeFromAnywhere() throws Exception {
        List<DeviceQueue> queues = List.of(queue, offload.device("test:1").newQueue());
        List<Future<DeviceBuffer<int[]>>> buffers = new ArrayList<>();
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 500; i++) {
                int value = i;
                buffers.add(threads.submit(() -> {
                    try (var first = queues.get(value % 2).upload(new int[] {value})) {
                        Thread.yield();
                        DeviceQueue other = queues.get(1 - value % 2);
                        var second = other.device().allocate(int[].class, 1);
                        other.waitFor(queues.get(value % 2).mark());
                        other.copy(first, second);
                        Thread.yield();
                        assertThat(other.download(second)).containsExactly(value);
                        return second;
                    }
                }));
            }
        }
        for (var buffer : buffers) {
            buffer.get().close();
        }
        for (DeviceQueue each : queues) {
            eventually(() -> each.device().trim() == 0 && each.device().memory().reservedBytes() == 0);
        }
    }

    @Test
    void anEmptyGridReachesNoDriverButIsRefusedForWhatIsClosed() {
        var x = device.allocate(float[].class, 0);
        var empty = program.kernel("saxpy").bind(Grid.of(0), 0, 1f, x, x);
        var closedQueue = device.newQueue();
        closedQueue.close();

        queue.run(empty);
        assertThat(empty.grid().size()).isZero();
        assertThat(TestDriver.names()).doesNotContain("DriverQueue.launch", "DriverQueue.runNow");
        assertFails(() -> closedQueue.launch(empty), ErrorCode.CLOSED, "queue");
        assertFails(
                () -> offload.device("test:1").newQueue().launch(empty), ErrorCode.INVALID_ARGUMENT, "another device");
        x.close();
        assertFails(() -> queue.launch(empty), ErrorCode.CLOSED, "argument 3");
    }
}
