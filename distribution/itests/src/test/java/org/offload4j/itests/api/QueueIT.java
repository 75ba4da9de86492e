package org.offload4j.itests.api;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.offload4j.itests.api.WithTestBackend.assertFails;
import static org.offload4j.itests.api.WithTestBackend.eventually;

import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.offload4j.DeviceLostException;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Event;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.Launch;
import org.offload4j.MemoryKind;
import org.offload4j.Offload;
import org.offload4j.testbackend.control.TestDriver;

class QueueIT extends WithTestBackend {
    @Test
    void aWaitCanTimeOutOrBeInterrupted() throws Exception {
        try (Hold hold = new Hold(queue)) {
            assertThat(hold.event.isDone()).isFalse();
            assertThat(hold.event.await(Duration.ZERO)).isFalse();
            assertThat(hold.event.await(Duration.ofMillis(20))).isFalse();
            var waiter = blocked(
                    () -> {
                        assertFails(queue::finish, ErrorCode.INTERRUPTED);
                        return Thread.currentThread().isInterrupted();
                    },
                    Thread::interrupt);
            assertThat(waiter.get()).isTrue();

            hold.release();
            assertThat(hold.event.await(Duration.ofSeconds(Long.MAX_VALUE))).isTrue();
        }
    }

    @Test
    void anEventDoesNotWaitForLaterWork() {
        try (Hold first = new Hold(queue);
                Hold second = new Hold(queue)) {
            first.release();
            first.event.await();
            assertThat(second.event.isDone()).isFalse();
        }
    }

    @Test
    void aFullQueueHoldsItsProducerBack() throws Exception {
        Launch nothing = program.kernel("nothing").bind(Grid.of(1));
        try (Hold hold = new Hold(queue)) {
            for (int i = 1; i < DeviceQueue.DEPTH; i++) {
                queue.launch(nothing);
            }
            var producer = blocked(() -> queue.launch(nothing), thread -> {});
            assertThat(TestDriver.count("DriverQueue.launch")).isEqualTo(DeviceQueue.DEPTH);
            hold.release();
            producer.get().await();
        }
    }

    @Test
    void anUploadBehindOtherWorkHasReadItsArrayOnReturn() {
        int[] array = {1, 2, 3};
        var buffer = device.allocate(int[].class, 3);
        try (var _ = new Hold(queue)) {
            queue.fill(buffer, 9);
            queue.upload(array, buffer);
            Arrays.fill(array, 0);
        }
        assertThat(queue.download(buffer)).containsExactly(1, 2, 3);
    }

    @Test
    void aQueueThatAnotherWaitsForOutlivesItsOwner() {
        Offload scope = offload.newScope();
        DeviceQueue awaited = scope.device("test").newQueue();
        var flag = device.allocate(int[].class, 1, MemoryKind.SHARED);
        flag.segment().set(JAVA_INT, 0, 0);
        Event event = awaited.launch(program.kernel("hold"), Grid.of(1), flag);
        try (var _ = new Hold(queue)) {
            queue.waitFor(event);
            scope.close();
            flag.segment().set(JAVA_INT, 0, 1);
            event.await();
            device.trim();
            assertThat(TestDriver.count("DriverQueue.destroy")).isZero();
        }
        eventually(() -> TestDriver.count("DriverQueue.destroy") == 1);
    }

    @Test
    void waitsAndCopiesCrossBackends() throws Exception {
        DeviceQueue hostQueue = offload.device("host").newQueue();
        int[] data = new Random(1).ints(3_000_001).toArray();
        var onHost = hostQueue.upload(data);
        var here = device.allocate(int[].class, data.length);
        var back = hostQueue.device().allocate(int[].class, data.length);
        try (Hold hold = new Hold(queue)) {
            var waiter = blocked(
                    () -> {
                        hostQueue.waitFor(hold.event);
                        return hostQueue.copy(onHost, here);
                    },
                    thread -> hold.release());
            waiter.get().await();
        }
        hostQueue.copy(here, back);
        assertThat(Arrays.mismatch(hostQueue.download(back), data)).isEqualTo(-1);
    }

    @Test
    void aProgramIsUnloadedOnlyAfterItsLaunches() {
        try (var _ = new Hold(queue)) {
            program.close();
            assertThat(TestDriver.count("DriverProgram.unload")).isZero();
        }
        eventually(() -> TestDriver.count("DriverProgram.unload") == 1);
    }

    @Test
    void closingAQueueWaitsForItsWork() throws Exception {
        try (Hold hold = new Hold(queue)) {
            var closer = blocked(
                    () -> {
                        queue.close();
                        return hold.event.isDone();
                    },
                    thread -> hold.release());
            assertThat(closer.get()).isTrue();
        }
    }

    @Test
    void aDependentActionMayBlockAndUseTheDevice() throws Exception {
        CompletableFuture<Integer> second = new CompletableFuture<>();
        CompletionStage<Integer> first;
        try (Hold hold = new Hold(queue)) {
            first = hold.event.toCompletionStage().thenApply(done -> second.join() + 1);
            hold.event
                    .toCompletionStage()
                    .thenRun(() -> second.complete(queue.download(queue.upload(new int[] {4}))[0]));
            assertThat(first.toCompletableFuture()).isNotDone();
        }
        assertThat(first.toCompletableFuture().get()).isEqualTo(5);
    }

    @Test
    void aLossFailsEveryWaiterWithTheFirstCause() {
        Event event;
        Future<Boolean> waiter;
        try (Hold hold = new Hold(queue)) {
            event = hold.event;
            // As on a real device, the work has ended by the time that the loss is reported.
            TestDriver.intercept("DriverQueue.poll", call -> {
                if ((long) call.proceed() < (long) call.arguments()[0]) {
                    return 0L;
                }
                throw new DeviceLostException("an illegal access");
            });
            waiter = blocked(() -> event.await(Duration.ofDays(1)), thread -> {});
        }
        assertThatThrownBy(waiter::get).hasCauseInstanceOf(DeviceLostException.class);
        assertThatThrownBy(event.toCompletionStage().toCompletableFuture()::join)
                .hasCauseInstanceOf(DeviceLostException.class);
        assertFails(device::newQueue, ErrorCode.DEVICE_LOST, "an illegal access");
    }

    /** The queue's work counts as ended, so nothing would keep what a later operation uses. */
    @Test
    void nothingIsQueuedBehindAPollThatFails() {
        Event event = queue.fill(device.allocate(1), 1);
        var late = device.allocate(1);
        var filling = new FutureTask<>(() -> queue.fill(late, 2));
        TestDriver.intercept("DriverQueue.poll", call -> {
            if ((long) call.proceed() < (long) call.arguments()[0]) {
                return 0L;
            }
            Thread filler = Thread.ofPlatform().daemon().start(filling);
            while (filler.isAlive() && filler.getState() != Thread.State.TIMED_WAITING) {
                Thread.yield();
            }
            throw new DeviceLostException("an illegal access");
        });
        assertFails(event::await, ErrorCode.DEVICE_LOST, "an illegal access");
        assertThatThrownBy(filling::get).hasCauseInstanceOf(DeviceLostException.class);
        assertThat(TestDriver.count("DriverQueue.fill")).isEqualTo(1);
    }

    @Test
    void aFailedSubmissionHoldsNothingBack() {
        var buffer = device.allocate(100);
        try (var _ = TestDriver.fail("DriverQueue.fill", new IllegalStateException("status 7"))) {
            assertFails(() -> queue.fill(buffer, 0), ErrorCode.BACKEND_FAILURE, "test:0", "status 7");
        }
        buffer.close();
        assertThat(device.trim()).isPositive();
        assertThat(queue.download(queue.upload(new int[] {1}))).containsExactly(1);
    }

    @Test
    void timesAreKeptOnRequestAndForTheLatestOperations() {
        assertFails(queue.mark()::elapsed, ErrorCode.UNSUPPORTED, "newTimedQueue");
        DeviceQueue timed = device.newTimedQueue();
        Event first = timed.mark();
        timed.upload(new int[1]);
        Event fill = timed.fill(device.allocate(MIB), 1);
        assertThat(fill.elapsed()).isPositive().isLessThanOrEqualTo(fill.elapsedSince(first));
        assertFails(() -> first.elapsedSince(fill), ErrorCode.INVALID_ARGUMENT, "earlier");
        for (int i = 0; i < DeviceQueue.DEPTH; i++) {
            timed.mark();
        }
        assertFails(fill::elapsed, ErrorCode.INVALID_ARGUMENT, "last " + DeviceQueue.DEPTH);
    }

    @Test
    void aLaunchBehindAKernelOnItsCallersThreadCanBeInterrupted() throws Exception {
        CountDownLatch inside = new CountDownLatch(1);
        CountDownLatch released = new CountDownLatch(1);
        TestDriver.intercept("DriverQueue.runNow", call -> {
            inside.countDown();
            released.await();
            return false;
        });
        Kernel nothing = program.kernel("nothing");
        Thread runner = Thread.ofPlatform().start(() -> queue.run(nothing, Grid.of(1)));
        try {
            inside.await();
            assertThatThrownBy(blocked(() -> queue.launch(nothing, Grid.of(1)), Thread::interrupt)::get)
                    .hasMessageContaining("interrupted while waiting for a queue");
        } finally {
            released.countDown();
            runner.join();
        }
    }

    @Test
    void uploadsBehindASlowKernelStageOnlySoMuch() throws Exception {
        byte[] data = new byte[4 << 20];
        var buffer = device.allocate(data.length);
        Future<?> uploads;
        try (Hold _ = new Hold(queue)) {
            uploads = blocked(
                    () -> {
                        for (int i = 0; i < 50; i++) {
                            queue.upload(data, buffer);
                        }
                        return true;
                    },
                    thread -> {});
            eventually(() -> device.memory().pendingBytes() >= 64 * MIB);
        }
        uploads.get();
        assertThat(device.memory().peakBytes()).isLessThan(100 * MIB);
    }

    @Test
    void anIdleQueueIsDestroyedByTheThreadThatClosesIt() {
        Set<Thread> destroyers = ConcurrentHashMap.newKeySet();
        TestDriver.intercept("DriverQueue.destroy", call -> {
            destroyers.add(Thread.currentThread());
            return call.proceed();
        });
        for (int i = 0; i < 20_000; i++) {
            device.newQueue().close();
        }
        assertThat(destroyers).containsExactly(Thread.currentThread());
    }
}
