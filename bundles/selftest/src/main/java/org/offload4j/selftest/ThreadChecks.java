package org.offload4j.selftest;

import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Kernel;

/** Calls from several threads at once. A driver that keeps state for each OS thread fails with virtual ones. */
final class ThreadChecks {
    static final List<Check> ALL = List.of(
            Check.of(
                    "threads.platform",
                    fixture -> together(fixture, Thread.ofPlatform().daemon().factory(), 4)),
            Check.of(
                    "threads.virtual",
                    fixture -> together(fixture, Thread.ofVirtual().factory(), 16)));

    private static final int ROUNDS = 20;
    private static final int LENGTH = 2000;

    private ThreadChecks() {}

    private static void together(Fixture fixture, ThreadFactory factory, int threads)
            throws InterruptedException, ExecutionException {
        DeviceQueue shared = fixture.newQueue();
        Kernel add = fixture.kernel("add");
        CyclicBarrier start = new CyclicBarrier(threads);
        Callable<Integer> work = () -> {
            int arrival = start.await();
            try (DeviceQueue own = shared.device().newQueue()) {
                for (int round = 0; round < ROUNDS; round++) {
                    compute(round % 2 == 0 ? own : shared, add);
                }
            }
            return arrival;
        };
        try (ExecutorService executor = Executors.newThreadPerTaskExecutor(factory)) {
            for (Future<Integer> result : executor.invokeAll(Collections.nCopies(threads, work))) {
                result.get();
            }
        }
    }

    private static void compute(DeviceQueue queue, Kernel add) {
        int[] xs = Samples.ints(LENGTH);
        int[] ys = Samples.ints(LENGTH);
        try (DeviceBuffer<int[]> x = queue.upload(xs);
                DeviceBuffer<int[]> y = queue.upload(ys)) {
            queue.launch(add, Grid.of(LENGTH), LENGTH, x, y);
            Thread.yield(); // a virtual thread may come back on another carrier
            queue.run(add, Grid.of(LENGTH), LENGTH, x, y);
            Expect.same("one thread's result", Samples.added(xs, ys, 2), queue.download(y));
        }
    }
}
