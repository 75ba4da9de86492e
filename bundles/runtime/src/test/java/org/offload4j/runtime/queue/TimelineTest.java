package org.offload4j.runtime.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.offload4j.DeviceLostException;
import org.offload4j.DeviceQueue;
import org.offload4j.OffloadException;
import org.offload4j.runtime.device.DeviceAccess;
import org.offload4j.runtime.device.Owner;
import org.offload4j.runtime.testing.FakePlugin;
import org.offload4j.runtime.testing.Rig;

@Timeout(60)
class TimelineTest {
    private final Rig rig = new Rig();
    private final FakePlugin plugin = rig.plugin;
    private final WorkQueue queue = newQueue();
    private final Timeline timeline = queue.timeline();

    private final class Thing extends Resource {
        final AtomicInteger releases = new AtomicInteger();

        @Override
        protected DeviceAccess device() {
            return rig.slot.access();
        }

        @Override
        protected boolean tryRelease() {
            releases.incrementAndGet();
            return true;
        }

        void close() {
            markClosed();
            rig.backend.sweeper().run(this);
        }
    }

    private WorkQueue newQueue() {
        return rig.slot.queues().create(new Owner("test"), false);
    }

    private static long mark(WorkQueue on, Resource... used) {
        try (Submission submission = on.begin(1)) {
            Stream.of(used).forEach(resource -> resource.use(on.timeline()));
            return submission.mark();
        }
    }

    private void failWith(String call, Error error) {
        plugin.before.put(call, () -> {
            throw error;
        });
    }

    @Test
    void operationsCompleteInTheOrderOfTheirNumbers() {
        plugin.held = true;
        assertThat(List.of(mark(queue), mark(queue))).containsExactly(1L, 2L);
        assertThat(queue.await(1, 0)).isFalse();
        plugin.held = false;
        assertThat(timeline.isDone(1)).isTrue();
        assertThat(timeline.hasCompleted(2)).isFalse();
        assertThat(timeline.isDone(2)).isTrue();
    }

    @Test
    void workOnTheCallingThreadTakesNoNumberOfTheDrivers() {
        try (Submission submission = queue.begin(1)) {
            submission.copyNow(MemorySegment.NULL, MemorySegment.NULL);
        }
        assertThat(timeline.hasCompleted(1)).isTrue();
        plugin.held = true;
        assertThat(mark(queue)).isEqualTo(2);
        assertThat(timeline.isDone(2)).isFalse();
        plugin.held = false;
        assertThat(timeline.isDone(2)).isTrue();
        assertThat(plugin.queues.getFirst().finished).isOne();
    }

    @Test
    void anOperationThatTheDriverRefusesTakesNoNumberAndHoldsNothing() {
        Thing thing = new Thing();
        failWith("mark", new LinkageError("no"));
        assertThatThrownBy(() -> mark(queue, thing))
                .isInstanceOf(OffloadException.class)
                .hasMessageContaining("LinkageError");
        thing.close();
        rig.backend.sweeper().trySweep();
        await().until(() -> thing.releases.get() == 1);
        plugin.before.clear();
        assertThat(mark(queue)).isOne();
    }

    @Test
    void aResourceOutlivesItsLastUseOnEveryQueue() {
        Thing thing = new Thing();
        plugin.held = true;
        List<WorkQueue> queues = Stream.generate(this::newQueue).limit(50).toList();
        queues.forEach(each -> mark(each, thing));
        thing.close();
        rig.slot.stats();
        assertThat(thing.releases).hasValue(0);
        plugin.held = false;
        rig.slot.stats();
        await().until(() -> thing.releases.get() == 1);
        assertThat(plugin.queues.stream().filter(each -> each.finished == 1)).hasSize(50);
    }

    @Test
    void aClosedQueueStaysUntilThoseThatWaitForItAreDone() {
        WorkQueue waiter = newQueue();
        plugin.held = true;
        waiter.waitFor(queue, mark(queue));
        queue.close();
        assertThat(plugin.queues).hasSize(2);
        assertThatThrownBy(() -> mark(queue)).hasMessage("the queue is closed");
        plugin.held = false;
        await().until(() -> plugin.queues.size() == 1);
        assertThat(waiter.timeline().hasCompleted(1)).isTrue();
        assertThat(plugin.breaches).isEmpty();
    }

    @Test
    void aFullQueueWaitsForRoom() {
        plugin.held = true;
        IntStream.range(0, DeviceQueue.DEPTH).forEach(i -> mark(queue));
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> mark(queue)).hasMessage("interrupted while waiting for a queue");
        assertThat(Thread.interrupted()).isTrue();
        plugin.held = false;
        assertThat(mark(queue)).isEqualTo(DeviceQueue.DEPTH + 1);
    }

    @Test
    void anErrorFromAPollLosesTheDevice() {
        failWith("poll", new LinkageError("gone"));
        long number = mark(queue);
        assertThatThrownBy(() -> queue.await(number))
                .isInstanceOf(DeviceLostException.class)
                .hasMessage("fake:0 is lost: java.lang.LinkageError: gone");
        assertThat(timeline.hasPassed(number)).isTrue();
    }

    @Test
    void aFullJavaHeapLosesTheDeviceOnlyIfItLasts() {
        long first = mark(queue);
        failWith("poll", new OutOfMemoryError());
        assertThat(timeline.isDone(first)).isFalse();
        assertThat(timeline.hasPassed(first)).isFalse();
        plugin.before.clear();
        assertThat(timeline.isDone(first)).isTrue();

        failWith("poll", new OutOfMemoryError());
        long second = mark(queue);
        assertThatThrownBy(() -> queue.await(second)).isInstanceOf(DeviceLostException.class);
    }
}
