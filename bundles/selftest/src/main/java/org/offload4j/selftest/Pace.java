package org.offload4j.selftest;

import java.time.Duration;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Kernel;

/** Finds how many rounds keep the kernel {@code slow_store} busy for a while. */
final class Pace {
    /** Far longer than a submission or a small copy takes, and short enough to be used by many checks. */
    private static final Duration WHILE = Duration.ofMillis(20);

    private static final long FEWEST_ROUNDS = 1 << 12;
    /** No device does this many in a while, so the search ends even if waits return early. */
    private static final long MOST_ROUNDS = 1 << 26;

    private volatile long rounds;

    /** The rounds for so many whiles. A check asks for more when one seemed too short, so that is measured again. */
    long rounds(Fixture fixture, int whiles) {
        if (rounds == 0 || whiles > 1) {
            // A stall during a measurement can only make its result too small.
            rounds = Math.max(rounds, measure(fixture));
        }
        return rounds * whiles;
    }

    private static long measure(Fixture fixture) {
        Kernel kernel = fixture.kernel("slow_store");
        try (DeviceQueue queue = fixture.device().newQueue();
                DeviceBuffer<int[]> cell = fixture.device().allocate(int[].class, 1)) {
            long rounds = FEWEST_ROUNDS;
            // One long run may be the scheduler's doing, or the driver's preparation of a first launch.
            for (int longRuns = 0; longRuns < 2 && rounds < MOST_ROUNDS; ) {
                int value = Samples.value();
                long start = System.nanoTime();
                queue.launch(kernel, Grid.of(1), rounds, cell, value);
                Expect.equal("what a kernel stored", value, queue.download(cell)[0]);
                if (System.nanoTime() - start >= WHILE.toNanos()) {
                    longRuns++;
                } else {
                    longRuns = 0;
                    rounds *= 2;
                }
            }
            return rounds;
        }
    }
}
