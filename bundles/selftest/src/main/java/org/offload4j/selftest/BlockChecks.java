package org.offload4j.selftest;

import java.util.List;
import java.util.stream.IntStream;
import org.offload4j.Capability;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.Kernel;

/** Shared memory and barriers. */
final class BlockChecks {
    static final List<Check> ALL = List.of(
            Check.needing(Capability.BARRIERS, "block.barriers", BlockChecks::barriers),
            Check.needing(Capability.BARRIERS, "block.dynamic-shared", BlockChecks::dynamicShared),
            Check.needing(Capability.BARRIERS, "block.partial-sums", BlockChecks::partialSums));

    private static final int BLOCKS = 37;

    private BlockChecks() {}

    private static void barriers(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        Kernel kernel = fixture.load(Images.Source.BLOCKS).kernel("rotate_values");
        int rounds = 5;
        for (Grid block : List.of(Grid.of(1), Grid.of(256), Grid.of(7, 5, 3))) {
            int size = (int) block.size();
            int[] values = Samples.ints(BLOCKS * size);
            DeviceBuffer<int[]> buffer = queue.upload(values);
            Grid grid = Grid.of(BLOCKS * block.x(), block.y(), block.z())
                    .withBlock((int) block.x(), (int) block.y(), (int) block.z());
            queue.launch(kernel, grid, rounds, buffer);
            int[] expected = IntStream.range(0, values.length)
                    .map(i -> values[i / size * size + Math.floorMod(i - rounds, size)])
                    .toArray();
            Expect.same("values passed round blocks of " + size, expected, queue.download(buffer));
        }
    }

    /** Tries the largest size that the device accepts too, which on some is beyond a default limit. */
    private static void dynamicShared(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        Kernel kernel = fixture.load(Images.Source.BLOCKS).kernel("reverse");
        Grid grid = Grid.of(BLOCKS * 64L).withBlock(64);
        DeviceBuffer<int[]> unused = fixture.device().allocate(int[].class, 0);
        int most = IntStream.iterate(256 << 10, bytes -> bytes > 0, bytes -> bytes - 4096)
                .filter(bytes -> !Expect.isRefused(
                        ErrorCode.INVALID_ARGUMENT, () -> kernel.bind(grid.withSharedBytes(bytes), 0, unused)))
                .findFirst()
                .orElseThrow(() -> new Mismatch("not even 4 KiB of shared memory was accepted"));
        for (int stretch : new int[] {100, most / Integer.BYTES}) {
            int[] values = Samples.ints(BLOCKS * stretch);
            DeviceBuffer<int[]> buffer = queue.upload(values);
            queue.launch(kernel, grid.withSharedBytes(stretch * Integer.BYTES), stretch, buffer);
            int[] expected = IntStream.range(0, values.length)
                    .map(i -> values[i / stretch * stretch + stretch - 1 - i % stretch])
                    .toArray();
            Expect.same("stretches of " + stretch + " reversed", expected, queue.download(buffer));
        }
    }

    /** Which block gets which index is the device's choice, so only the total is known. */
    private static void partialSums(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        int[] values = IntStream.range(0, 50_001).toArray();
        DeviceBuffer<int[]> sums = queue.upload(new int[BLOCKS]);
        queue.launch(
                fixture.load(Images.Source.BLOCKS).kernel("block_sums"),
                Grid.of(BLOCKS * 128L).withBlock(128),
                values.length,
                queue.upload(values),
                sums);
        Expect.equal(
                "the sum of the blocks' sums",
                IntStream.of(values).sum(),
                IntStream.of(queue.download(sums)).sum());
    }
}
