package org.offload4j.selftest;

import java.math.BigInteger;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.offload4j.Capability;
import org.offload4j.Device;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.HeapSettings;
import org.offload4j.HeapSettings.Allocator;
import org.offload4j.HeapStats;
import org.offload4j.Program;

/** The device heap. Each check brings its own, so they do not run while another program uses the device's. */
final class HeapChecks {
    static final List<Check> ALL = List.of(
            check("heap.serial", heap -> heap.blocksAreApartAndLast(1), Allocator.values()),
            check("heap.parallel", heap -> heap.blocksAreApartAndLast(4096), Allocator.values()),
            check("heap.exhaustion", HeapChecks::exhaustion, Allocator.values()),
            check("heap.statistics", HeapChecks::statistics, Allocator.values()),
            check("heap.reuse", HeapChecks::reuse, Allocator.REUSING));

    private static final int BYTES = 2 << 20;

    private final Device device;
    private final DeviceQueue queue;
    private final Program program;

    private HeapChecks(Fixture fixture) {
        device = fixture.device();
        queue = fixture.newQueue();
        program = fixture.load(Images.Source.HEAP);
    }

    private static Check check(String name, Consumer<HeapChecks> body, Allocator... allocators) {
        return Check.needing(Capability.HEAP, name, fixture -> {
            HeapStats before = fixture.device().memory().heap();
            if (before.reserved()) {
                throw new NotNow("another program is using the heap");
            }
            try {
                for (Allocator allocator : allocators) {
                    fixture.device().resetHeap(new HeapSettings(BYTES, allocator, true));
                    try (Fixture child = fixture.child()) {
                        body.accept(new HeapChecks(child));
                    }
                }
            } finally {
                fixture.device().resetHeap(before.settings());
            }
        });
    }

    private DeviceBuffer<long[]> take(int workItems, int count, long size) {
        DeviceBuffer<long[]> blocks = queue.upload(new long[count]);
        queue.run(
                program.kernel("take"), Grid.of(workItems), count, new BigInteger(Long.toUnsignedString(size)), blocks);
        return blocks;
    }

    /** Checks that the blocks are aligned and apart, before a later kernel reads and frees them. */
    private void give(DeviceBuffer<long[]> blocks, long size) {
        long[] addresses = LongStream.of(queue.download(blocks)).sorted().toArray();
        for (int i = 0; i < addresses.length; i++) {
            Expect.that(addresses[i] != 0 && addresses[i] % 16 == 0, "a block is missing or misaligned");
            Expect.that(i == 0 || addresses[i] - addresses[i - 1] >= size, "two blocks overlap");
        }
        DeviceBuffer<int[]> spoiled = queue.upload(new int[1]);
        queue.launch(program.kernel("give"), Grid.of(addresses.length), addresses.length, size, blocks, spoiled);
        Expect.equal("the number of blocks that lost their content", 0, queue.download(spoiled)[0]);
    }

    private void blocksAreApartAndLast(int workItems) {
        give(take(workItems, 4096, 24), 24);
        give(take(workItems, 10, 100_000), 100_000);
    }

    private void exhaustion() {
        Expect.faults(() -> take(1, 1, -1), "take", Long.toUnsignedString(-1), "heap of " + BYTES);
        take(256, BYTES / 1024 - 1, 1024);
        Expect.faults(() -> take(1, 1, 1025), "1025 bytes");
        take(1, 1, 1024);
        Expect.faults(() -> take(64, 64, 1), "exhausted");
        device.resetHeap();
        give(take(1, 1, BYTES), BYTES);
    }

    private void statistics() {
        Expect.that(device.memory().heap().smallest().isEmpty(), "there is a smallest size before any allocation");
        take(512, 1000, 40);
        take(1, 1, 70_000);
        String figures = device.memory().heap().summary();
        Expect.that(
                figures.equals("1001 allocations, 110000 bytes in all, smallest 40, largest 70000"),
                "the figures are " + figures);
    }

    /** Each round needs the whole heap, in another size than the last. */
    private void reuse() {
        for (int size : new int[] {64, 1 << 20, 4096, 1 << 16, 512}) {
            give(take(1024, BYTES / size, size), size);
        }
        Expect.faults(() -> queue.run(program.kernel("give_twice"), Grid.of(1)), "give_twice", "double free");
    }
}
