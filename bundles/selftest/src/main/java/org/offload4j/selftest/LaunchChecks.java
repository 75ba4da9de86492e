package org.offload4j.selftest;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.offload4j.MemoryKind.DEVICE;
import static org.offload4j.MemoryKind.PINNED;
import static org.offload4j.MemoryKind.SHARED;

import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.offload4j.Capability;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.Launch;
import org.offload4j.MemoryKind;

/** Arguments, and the ways to submit a kernel. */
final class LaunchChecks {
    static final List<Check> ALL = List.of(
            Check.of("launch.scalars", LaunchChecks::scalars),
            Check.of("launch.arguments", LaunchChecks::noneAndMany),
            Check.of("launch.slices", LaunchChecks::slices),
            Check.needing(Capability.PINNED_ARGUMENTS, "launch.pinned", fixture -> inPlace(fixture, PINNED)),
            Check.needing(Capability.SHARED_MEMORY, "launch.shared", fixture -> inPlace(fixture, SHARED)),
            Check.of("launch.bound", LaunchChecks::bound),
            Check.of("launch.run", LaunchChecks::run));

    private static final int LENGTH = 1000;

    private LaunchChecks() {}

    /** Every value has its top bit set, so a wrong width or a wrong extension shows. */
    private static void scalars(Fixture fixture) {
        byte i8 = -101;
        int u8 = 0xC3;
        short i16 = -30_001;
        char u16 = 0xD1E5;
        int i32 = -2_000_000_011;
        long u32 = 0xF1E2_D3C4L;
        long i64 = 0x8123_4567_89AB_CDEFL;
        BigInteger u64 = new BigInteger("FEDCBA9876543211", 16);
        float f32 = -0.1f;
        double f64 = -Math.PI;
        DeviceQueue queue = fixture.newQueue();
        DeviceBuffer<long[]> integers = queue.upload(new long[9]);
        DeviceBuffer<double[]> reals = queue.upload(new double[2]);
        for (boolean flag : new boolean[] {true, false}) {
            Object[] arguments = {flag, i64, i8, f64, u8, i16, f32, u16, u64, i32, integers, u32, reals};
            queue.launch(fixture.kernel("scalars"), Grid.of(1), arguments);
            long[] expected = {flag ? 1 : 0, i8, u8, i16, u16, i32, u32, i64, u64.longValue()};
            Expect.same("the integer arguments", expected, queue.download(integers));
            Expect.same("the real arguments", new double[] {f32, f64}, queue.download(reals));
        }
    }

    private static void noneAndMany(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        long[] values = LongStream.rangeClosed(1, 40)
                .map(i -> i % 2 == 0 ? 3 * i : -3 * i)
                .toArray();
        DeviceBuffer<long[]> received = queue.upload(new long[values.length]);
        Object[] arguments = Stream.concat(LongStream.of(values).boxed(), Stream.of(received))
                .toArray();
        queue.launch(fixture.kernel("nothing"), Grid.of(1));
        queue.launch(fixture.kernel("many"), Grid.of(1), arguments);
        Expect.same("the arguments", values, queue.download(received));
    }

    /** A pointer may be into the middle of what the driver allocated, or to nothing. */
    private static void slices(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        Kernel add = fixture.kernel("add");
        int[] expected = Samples.ints(LENGTH);
        DeviceBuffer<int[]> buffer = queue.upload(expected);
        DeviceBuffer<int[]> empty = queue.upload(new int[0]);
        queue.launch(add, Grid.of(1), 0, empty, empty);
        queue.launch(add, Grid.of(100), 100, buffer.slice(3, 100).asReadOnly(), buffer.slice(501, 100));
        for (int i = 0; i < 100; i++) {
            expected[501 + i] += expected[3 + i];
        }
        Expect.same("a kernel on slices", expected, queue.download(buffer));
    }

    /** Java and the kernel take turns on the same memory, with no copy. */
    private static void inPlace(Fixture fixture, MemoryKind kind) {
        DeviceQueue queue = fixture.newQueue();
        DeviceBuffer<int[]> x = fixture.device().allocate(int[].class, LENGTH, kind);
        DeviceBuffer<int[]> y = fixture.device().allocate(int[].class, LENGTH, kind);
        for (int round = 0; round < 3; round++) {
            int[] xs = Samples.ints(LENGTH);
            int[] ys = Samples.ints(LENGTH);
            x.segment().copyFrom(MemorySegment.ofArray(xs));
            y.segment().copyFrom(MemorySegment.ofArray(ys));
            queue.launch(fixture.kernel("add"), Grid.of(LENGTH), LENGTH, x, y).await();
            Expect.same(
                    "a kernel on " + kind + " memory",
                    Samples.added(xs, ys, 1),
                    y.segment().toArray(JAVA_INT));
        }
    }

    private static void bound(Fixture fixture) {
        List<DeviceQueue> queues = List.of(fixture.newQueue(), fixture.newQueue());
        int[] xs = Samples.ints(LENGTH);
        int[] ys = Samples.ints(LENGTH);
        DeviceBuffer<int[]> x = Fixture.buffer(queues.getFirst(), DEVICE, xs);
        DeviceBuffer<int[]> y = Fixture.buffer(queues.getFirst(), DEVICE, ys);
        Launch launch = fixture.kernel("add").bind(Grid.of(LENGTH), LENGTH, x, y);
        int times = 0;
        for (DeviceQueue queue : queues) {
            for (int i = 0; i < 50; i++, times++) {
                queue.launch(launch);
            }
            Expect.same("a launch submitted " + times + " times", Samples.added(xs, ys, times), queue.download(y));
        }
    }

    /** A driver may run a kernel on the caller's thread once it has seen that it is short. Queued work comes between. */
    private static void run(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        DeviceQueue reader = fixture.newQueue();
        Kernel append = fixture.kernel("append");
        int expected = Samples.value();
        DeviceBuffer<int[]> hash = queue.upload(new int[] {expected});
        for (int i = 1; i <= 500; i++) {
            expected = Samples.appended(expected, i);
            if (i % 50 == 0) {
                queue.launch(append, Grid.of(1), hash, i);
            } else {
                queue.run(append, Grid.of(1), hash, i);
                Expect.equal("the result of run " + i, expected, reader.download(hash)[0]);
            }
        }
    }
}
