package org.offload4j.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.offload4j.host.TestDevice.await;
import static org.offload4j.host.TestDevice.eventually;
import static org.offload4j.host.TestDevice.launch;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.Grid;
import org.offload4j.spi.DriverQueue;

/** Queues share a bounded set of threads, and none keeps another from running. */
class SharedThreadsTest {
    @Test
    void aQueueThatWaitsForAnotherHoldsNoThread() {
        try (TestDevice device = new TestDevice(2, 2)) {
            AtomicBoolean released = new AtomicBoolean();
            AtomicInteger ran = new AtomicInteger();
            HostKernel count = device.kernel(ran::incrementAndGet);
            DriverQueue held = device.newQueue();
            launch(held, device.kernel(() -> device.blockUntil(released::get)), 1);
            List<DriverQueue> waiting =
                    Stream.generate(device::newQueue).limit(1500).toList();
            for (DriverQueue queue : waiting) {
                queue.waitFor(held, 1);
                launch(queue, count, 1);
            }

            DriverQueue free = device.newQueue();
            free.mark();
            await(free, 1);
            assertThat(ran).hasValue(0);

            released.set(true);
            waiting.forEach(queue -> await(queue, 2));
            assertThat(ran).hasValue(1500);
            assertThat(device.startedAs("queue")).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 16})
    void kernelsOnMoreQueuesThanCoresCanWaitForEachOther(int cores) {
        try (TestDevice device = new TestDevice(cores, 40)) {
            HostKernel meet = device.meeting(40);
            List<DriverQueue> queues =
                    Stream.generate(device::newQueue).limit(40).toList();
            queues.forEach(queue -> launch(queue, meet, 1));
            queues.forEach(queue -> await(queue, 1));
            assertThat(device.startedAs("queue")).isEqualTo(40);
        }
    }

    @Test
    void kernelsBeyondTheBoundWaitTheirTurn() throws InterruptedException {
        try (TestDevice device = new TestDevice(2, 5)) {
            AtomicBoolean released = new AtomicBoolean();
            AtomicInteger begun = new AtomicInteger();
            HostKernel hold = device.kernel(() -> {
                begun.incrementAndGet();
                device.blockUntil(released::get);
            });
            List<DriverQueue> queues =
                    Stream.generate(device::newQueue).limit(20).toList();
            queues.forEach(queue -> launch(queue, hold, 1));
            eventually(() -> begun.get() >= 5);
            Thread.sleep(50);
            assertThat(begun).hasValue(5);

            released.set(true);
            queues.forEach(queue -> await(queue, 1));
            assertThat(device.startedAs("queue")).isEqualTo(5);
        }
    }

    @Test
    void aKernelThatWasExpectedToBeBriefDoesNotHoldOtherQueuesBack() {
        try (TestDevice device = new TestDevice(2, 2)) {
            AtomicBoolean begun = new AtomicBoolean();
            DriverQueue other = device.newQueue();
            HostKernel blocking = device.kernel(() -> {
                begun.set(true);
                device.blockUntil(() -> false);
            });
            blocking.observe(Grid.of(1), 0);
            DriverQueue held = device.newQueue();
            launch(held, blocking, 1);
            eventually(begun::get);

            other.mark();
            await(other, 1);
            assertThat(held.poll(1)).isZero();
        }
    }

    @Test
    void queuesTakeTurnsOnOneWorker() {
        try (TestDevice device = new TestDevice(1, 1)) {
            AtomicBoolean released = new AtomicBoolean();
            StringBuilder order = new StringBuilder();
            launch(device.newQueue(), device.kernel(() -> device.blockUntil(released::get)), 1);
            List<DriverQueue> queues = new ArrayList<>();
            for (String name : List.of("a", "b")) {
                queues.add(device.newQueue());
                HostKernel note = device.kernel(() -> order.append(name));
                IntStream.range(0, 3).forEach(_ -> launch(queues.getLast(), note, 1));
            }
            released.set(true);
            queues.forEach(queue -> await(queue, 3));
            assertThat(order).hasToString("ababab");
        }
    }

    /** Each kernel checks that the one before it has wholly run, on whichever queue and device that was. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 8})
    void aRandomChainOfWaitsRunsEveryPartOnceAndInOrder(int cores) {
        int size = cores == 1 ? 1 : 7;
        int launches = 3000;
        AtomicInteger ran = new AtomicInteger();
        AtomicIntegerArray parts = new AtomicIntegerArray(size);
        AtomicInteger outOfOrder = new AtomicInteger();
        try (TestDevice one = new TestDevice(cores, 3);
                TestDevice two = new TestDevice(cores, 3)) {
            HostKernel step = one.kernel((first, end) -> {
                for (int part = (int) first; part < end; part++) {
                    if (parts.getAndIncrement(part) != ran.getAndIncrement() / size) {
                        outOfOrder.incrementAndGet();
                    }
                }
            });
            List<DriverQueue> queues = IntStream.range(0, 8)
                    .mapToObj(i -> (i < 5 ? one : two).newQueue())
                    .toList();
            long[] submitted = new long[queues.size()];
            Random random = new Random(cores);
            int before = 0;
            for (int i = 0; i < launches; i++) {
                int now = random.nextInt(queues.size());
                if (now != before) {
                    queues.get(now).waitFor(queues.get(before), submitted[before]);
                    submitted[now]++;
                }
                launch(queues.get(now), step, size);
                submitted[now]++;
                before = now;
                if (random.nextInt(20) == 0) {
                    await(queues.get(now), submitted[now]);
                    // Makes the next run share its parts with the helpers.
                    step.observe(Grid.of(size), Long.MAX_VALUE);
                }
            }
            await(queues.get(before), submitted[before]);
        }
        assertThat(ran).hasValue(launches * size);
        assertThat(outOfOrder).hasValue(0);
    }
}
