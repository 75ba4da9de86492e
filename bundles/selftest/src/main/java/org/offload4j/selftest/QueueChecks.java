package org.offload4j.selftest;

import static org.offload4j.MemoryKind.PINNED;

import java.util.List;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.Kernel;

/** Order within a queue and between queues, and a queue's end. */
final class QueueChecks {
    static final List<Check> ALL = List.of(
            Check.of("queue.order", QueueChecks::order),
            Check.of("queue.native", QueueChecks::nativeHandle),
            Check.of("queue.depth", QueueChecks::depth),
            Check.of("queue.finish", QueueChecks::finish),
            Check.of("queue.wait-for", QueueChecks::waitFor),
            Check.of("queue.destroy", QueueChecks::destroy));

    private QueueChecks() {}

    /** Kernels, copies and fills often run on different engines. Here each needs the result of the one before. */
    private static void order(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        Kernel append = fixture.kernel("append");
        SlowStore store = fixture.slowStore();
        DeviceBuffer<int[]> hash = store.cell();
        DeviceBuffer<int[]> spare = fixture.device().allocate(int[].class, 1);
        DeviceBuffer<int[]> pinned = fixture.device().allocate(int[].class, 1, PINNED);
        int expected = store.value();
        store.launchOn(queue);
        for (int i = 1; i <= 20; i++) {
            queue.copy(hash, spare);
            queue.fill(hash, i);
            queue.launch(fixture.kernel("add"), Grid.of(1), 1, hash, spare);
            queue.copy(spare, pinned);
            queue.copy(pinned, hash);
            queue.launch(append, Grid.of(1), hash, i);
            expected = Samples.appended(expected + i, i);
        }
        Expect.equal("the result of a chain of operations", expected, queue.download(hash)[0]);
    }

    /** Fills the queue behind a slow kernel, and goes on until any ring in the driver has wrapped. */
    private static void depth(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        Kernel append = fixture.kernel("append");
        SlowStore store = fixture.slowStore();
        int expected = store.value();
        store.launchOn(queue);
        for (int i = 0; i < 2 * DeviceQueue.DEPTH + 100; i++) {
            queue.launch(append, Grid.of(1), store.cell(), i);
            expected = Samples.appended(expected, i);
        }
        Expect.equal("the result of a full queue", expected, queue.download(store.cell())[0]);
    }

    private static void finish(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        DeviceQueue reader = fixture.newQueue();
        SlowStore finished = fixture.slowStore();
        finished.launchOn(queue);
        queue.finish();
        finished.expectStored("after finish", reader);

        SlowStore ran = fixture.slowStore();
        queue.run(ran.launch());
        ran.expectStored("after run", reader);
    }

    /** A value goes from queue to queue and back, so each has to wait for the other in turn. */
    private static void waitFor(Fixture fixture) {
        DeviceQueue first = fixture.newQueue();
        DeviceQueue second = fixture.newQueue();
        Kernel append = fixture.kernel("append");
        for (int round = 0; round < 2; round++) {
            SlowStore store = fixture.slowStore();
            DeviceBuffer<int[]> copy = fixture.device().allocate(int[].class, 1);
            second.waitFor(store.launchOn(first));
            second.copy(store.cell(), copy);
            first.waitFor(second.launch(append, Grid.of(1), copy, 1));
            first.launch(append, Grid.of(1), copy, 2);
            int expected = Samples.appended(Samples.appended(store.value(), 1), 2);
            Expect.equal("the result of queues that wait for each other", expected, first.download(copy)[0]);
        }
    }

    /** A driver has only so many queues, and runs out here if it does not get them back. */
    private static void destroy(Fixture fixture) {
        DeviceQueue reader = fixture.newQueue();
        Kernel append = fixture.kernel("append");
        SlowStore store = fixture.slowStore();
        try (DeviceQueue queue = fixture.device().newQueue()) {
            store.launchOn(queue);
        }
        store.expectStored("after its queue was closed", reader);
        int expected = store.value();
        for (int i = 0; i < 200; i++) {
            try (DeviceQueue queue = i % 10 == 0
                    ? fixture.device().newTimedQueue()
                    : fixture.device().newQueue()) {
                queue.launch(append, Grid.of(1), store.cell(), i);
            }
            expected = Samples.appended(expected, i);
        }
        Expect.equal("the result of many short-lived queues", expected, reader.download(store.cell())[0]);
    }

    /** Not every backend has one. A queue whose handle is out has to ask its driver even when it seems idle. */
    private static void nativeHandle(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        if (!Expect.isRefused(ErrorCode.UNSUPPORTED, queue::nativeHandle)) {
            Expect.that(
                    queue.nativeHandle() != 0
                            && queue.nativeHandle() != fixture.newQueue().nativeHandle(),
                    "the handle is null, or not the queue's own");
        }
        queue.finish();
        SlowStore store = fixture.slowStore();
        store.launchOn(queue);
        store.expectStored("on a queue whose handle is out", queue);
    }
}
