package org.offload4j.selftest;

import java.nio.IntBuffer;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.Launch;
import org.offload4j.MemoryKind;

/** Which work-items a launch has. */
final class GridChecks {
    static final List<Check> ALL = List.of(
            Check.of("grid.loops", GridChecks::loops),
            Check.of(
                    "grid.default-blocks",
                    fixture -> locate(
                            fixture,
                            Grid.of(1),
                            Grid.of(997),
                            Grid.of(4096),
                            Grid.of(48, 35),
                            Grid.of(1, 70),
                            Grid.of(12, 10, 6))),
            Check.of(
                    "grid.given-blocks",
                    fixture -> locate(
                            fixture,
                            Grid.of(7).withBlock(1),
                            Grid.of(640).withBlock(64),
                            Grid.covering(37, 5, 16, 4),
                            Grid.of(24, 15).withBlock(8, 5),
                            Grid.of(12, 15, 14).withBlock(4, 3, 2))),
            Check.of("grid.empty", GridChecks::empty),
            Check.of("grid.limits", GridChecks::limits));

    /** The numbers that the kernel {@code locate} writes for a work-item. */
    private static final int RECORD = 16;
    /** More work-items than any device has in a block. */
    private static final int IMPOSSIBLE_BLOCK = 1 << 16;

    private GridChecks() {}

    /** A loop covers each index once, whether the grid is smaller or larger than it. */
    private static void loops(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        List<Grid> grids =
                List.of(Grid.of(1), Grid.of(1000), Grid.of(1000).withBlock(32), Grid.of(30, 7, 3), Grid.of(1 << 20));
        for (int length : new int[] {1, 1000, 100_003}) {
            for (Grid grid : grids) {
                int[] xs = Samples.ints(length + 1);
                int[] ys = Samples.ints(length + 1);
                try (DeviceBuffer<int[]> x = queue.upload(xs);
                        DeviceBuffer<int[]> y = queue.upload(ys)) {
                    queue.launch(fixture.kernel("add"), grid, length, x, y);
                    xs[length] = 0; // beyond the loop, so nothing is to be added
                    String what = "a loop of " + length + " on " + grid.size() + " work-items";
                    Expect.same(what, Samples.added(xs, ys, 1), queue.download(y));
                }
            }
        }
    }

    /** An empty grid runs nothing, and its event ends with the work before it. */
    private static void empty(Fixture fixture) {
        DeviceQueue reader = fixture.newQueue();
        for (DeviceQueue queue : List.of(fixture.newQueue(), fixture.newTimedQueue())) {
            DeviceBuffer<int[]> records = Fixture.buffer(queue, MemoryKind.DEVICE, new int[RECORD]);
            DeviceBuffer<int[]> ones = Fixture.buffer(queue, MemoryKind.DEVICE, new int[] {1});
            SlowStore store = fixture.slowStore();
            store.launchOn(queue);
            queue.launch(fixture.kernel("add"), Grid.of(0), 1, ones, records);
            queue.launch(fixture.kernel("locate"), Grid.of(5, 0), records);
            queue.launch(fixture.kernel("locate"), Grid.covering(0, 1), records).await();
            store.expectStored("after the event of an empty grid", reader);
            Expect.same("a buffer after empty grids", new int[RECORD], queue.download(records));
        }
    }

    /** What the driver's limits let through must work, and they must not let everything through. */
    private static void limits(Fixture fixture) {
        Kernel kernel = fixture.kernel("locate");
        DeviceBuffer<int[]> unused = fixture.device().allocate(int[].class, 0);
        Predicate<Grid> accepted =
                grid -> !Expect.isRefused(ErrorCode.INVALID_ARGUMENT, () -> kernel.bind(grid, unused));
        locate(
                fixture,
                largestBlock(accepted, size -> Grid.of(2L * size).withBlock(size)),
                largestBlock(accepted, size -> Grid.of(1, 2L * size).withBlock(1, size)),
                largestBlock(accepted, size -> Grid.of(1, 1, 2L * size).withBlock(1, 1, size)));
        // Many devices count blocks in 16 bits, in all dimensions but the first.
        int blocks = 70_000;
        locate(fixture, Grid.of(blocks).withBlock(1));
        Stream.of(Grid.of(1, blocks).withBlock(1), Grid.of(1, 1, blocks).withBlock(1))
                .filter(accepted)
                .forEach(grid -> locate(fixture, grid));
    }

    private static Grid largestBlock(Predicate<Grid> accepted, IntFunction<Grid> withBlockOf) {
        Expect.that(
                !accepted.test(withBlockOf.apply(IMPOSSIBLE_BLOCK)),
                "a block of " + IMPOSSIBLE_BLOCK + " was accepted");
        return IntStream.iterate(IMPOSSIBLE_BLOCK / 2, size -> size > 0, size -> size / 2)
                .mapToObj(withBlockOf)
                .filter(accepted)
                .findFirst()
                .orElseThrow(() -> new Mismatch("not even a block of one work-item was accepted"));
    }

    private static void locate(Fixture fixture, Grid... grids) {
        DeviceQueue queue = fixture.newQueue();
        for (Grid grid : grids) {
            try (DeviceBuffer<int[]> records = queue.upload(new int[RECORD * (int) grid.size()])) {
                Launch launch = fixture.kernel("locate").bind(grid, records);
                queue.launch(launch);
                Grid planned = launch.grid();
                String what = "the ids of %dx%dx%d in blocks of %dx%dx%d"
                        .formatted(grid.x(), grid.y(), grid.z(), planned.blockX(), planned.blockY(), planned.blockZ());
                Expect.same(what, expectedRecords(grid.blockX() == 0 ? planned : grid), queue.download(records));
            }
        }
    }

    private static int[] expectedRecords(Grid grid) {
        int[] sizes = {(int) grid.x(), (int) grid.y(), (int) grid.z()};
        int[] block = {grid.blockX(), grid.blockY(), grid.blockZ()};
        IntBuffer records = IntBuffer.wrap(new int[RECORD * (int) grid.size()]);
        for (int item = 0; item < grid.size(); item++) {
            records.put(1);
            int rest = item;
            for (int d = 0; d < 3; d++) {
                int id = rest % sizes[d];
                rest /= sizes[d];
                records.put(id % block[d])
                        .put(id / block[d])
                        .put(block[d])
                        .put(sizes[d] / block[d])
                        .put(sizes[d]);
            }
        }
        return records.array();
    }
}
