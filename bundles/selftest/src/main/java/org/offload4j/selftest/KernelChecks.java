package org.offload4j.selftest;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.offload4j.Capability;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.MemoryKind;
import org.offload4j.Program;

/** What offload.h gives every kernel. */
final class KernelChecks {
    static final List<Check> ALL = List.of(
            Check.of("kernel.partial-sums", KernelChecks::partialSums),
            Check.of("kernel.atomics", fixture -> atomics(fixture, MemoryKind.DEVICE)),
            Check.needing(
                    Capability.SHARED_MEMORY, "kernel.shared-atomics", fixture -> atomics(fixture, MemoryKind.SHARED)),
            Check.of("kernel.atomics-long", fixture -> inEachKind(fixture, KernelChecks::longAtomics)),
            Check.of("kernel.atomics-double", fixture -> inEachKind(fixture, KernelChecks::doubleAtomics)),
            Check.of("kernel.assertion", KernelChecks::assertion));

    private static final int COUNT = 10_000;

    private KernelChecks() {}

    private static void partialSums(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        int[] values = IntStream.range(0, COUNT).toArray();
        DeviceBuffer<int[]> x = queue.upload(values);
        for (String kernel : List.of("sum_in_loop", "sum_in_grid")) {
            for (Grid grid : List.of(Grid.of(1), Grid.of(96, 5), Grid.of(2L * COUNT))) {
                DeviceBuffer<int[]> total = queue.upload(new int[1]);
                queue.launch(fixture.kernel(kernel), grid, COUNT, x, total);
                Expect.equal(
                        kernel + " on " + grid.size() + " work-items",
                        IntStream.of(values).sum(),
                        queue.download(total)[0]);
            }
        }
    }

    private static void atomics(Fixture fixture, MemoryKind kind) {
        DeviceQueue queue = fixture.newQueue();
        DeviceBuffer<int[]> ints = Fixture.buffer(queue, kind, new int[] {0, 0, 0, 0, -1, 0, 0, 0});
        DeviceBuffer<float[]> single = Fixture.buffer(queue, kind, new float[1]);
        queue.launch(fixture.kernel("atomics"), Grid.of(COUNT), COUNT, ints, single);
        int[] found = queue.download(ints);
        int stayed = found[7];
        int xor = IntStream.range(0, COUNT).map(i -> i * i).reduce(0, (a, b) -> a ^ b);
        Expect.same(
                "the atomics on int",
                new int[] {
                    3 * COUNT, 1 - COUNT, COUNT - 1, 0xfffff, ~0xfffff, xor, COUNT * (COUNT - 1) / 2 - stayed, stayed
                },
                found);
        Expect.same("the atomic sum of floats", new float[] {COUNT}, queue.download(single));
    }

    private static void inEachKind(Fixture fixture, BiConsumer<Fixture, MemoryKind> check) {
        check.accept(fixture, MemoryKind.DEVICE);
        if (fixture.device().info().capabilities().contains(Capability.SHARED_MEMORY)) {
            check.accept(fixture, MemoryKind.SHARED);
        }
    }

    private static void longAtomics(Fixture fixture, MemoryKind kind) {
        DeviceQueue queue = fixture.newQueue();
        DeviceBuffer<long[]> longs = Fixture.buffer(queue, kind, new long[3]);
        queue.launch(fixture.kernel("long_atomics"), Grid.of(COUNT), COUNT, longs);
        long swapped = LongStream.iterate(0, i -> i < COUNT, i -> i + 64).sum();
        Expect.same(
                "the atomics on long",
                new long[] {(long) COUNT << 33, (COUNT - 1L) << 33, swapped},
                queue.download(longs));
    }

    private static void doubleAtomics(Fixture fixture, MemoryKind kind) {
        DeviceQueue queue = fixture.newQueue();
        DeviceBuffer<double[]> twice = Fixture.buffer(queue, kind, new double[1]);
        queue.launch(fixture.kernel("double_atomics"), Grid.of(COUNT), COUNT, twice);
        Expect.same("the atomic sum of doubles", new double[] {COUNT / 2.0}, queue.download(twice));
    }

    private static void assertion(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        Program program = fixture.load(Images.Source.FAULTS);
        Kernel kernel = program.kernel("count_positive");
        DeviceBuffer<int[]> x = fixture.device().allocate(int[].class, COUNT);
        DeviceBuffer<int[]> count = queue.upload(new int[1]);
        queue.fill(x, 0);
        queue.launch(kernel, Grid.of(COUNT), COUNT, x, count);
        Expect.faults(queue::finish, "count_positive", "x[i] > 0", "faults.c:6");
        queue.fill(x, 1);
        queue.fill(count, 0);
        queue.launch(kernel, Grid.of(COUNT), COUNT, x, count);
        Expect.equal("the count after a fault", COUNT, queue.download(count)[0]);
        queue.launch(program.kernel("halve"), Grid.of(COUNT), COUNT, x);
        Expect.faults(queue::finish, "halve", "value % 2 == 0", "faults.c:12");
    }
}
