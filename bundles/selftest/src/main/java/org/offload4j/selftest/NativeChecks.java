package org.offload4j.selftest;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;
import org.offload4j.Capability;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceInfo;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.Program;

/** Kernels in a device's own language, and kernels that could harm the process. */
final class NativeChecks {
    static final List<Check> ALL = List.of(
            Check.of("native.parameters", NativeChecks::parameters),
            Check.needing(Capability.BARRIERS, "native.private-arrays", NativeChecks::privateArrays),
            Check.of("native.float-mode", NativeChecks::floatMode));

    private static final Grid ONE = Grid.of(1);

    /** Enough for the host to find a kernel short, and so to run it on the caller's thread. */
    private static final int RUNS = 20;

    /** Volatile, so that the compiler leaves the arithmetic to the processor. */
    private static volatile double smallest = Double.MIN_VALUE;

    private NativeChecks() {}

    /** A structure has C's layout in a buffer. The other kernels exist only where the device's language has them. */
    private static void parameters(Fixture fixture) {
        Program program = fixture.load(Images.Source.NATIVE);
        DeviceQueue queue = fixture.newQueue();
        long[] words = new long[3];
        MemorySegment sample = MemorySegment.ofArray(words);
        sample.set(JAVA_BYTE, 0, (byte) 5);
        sample.set(JAVA_FLOAT, 4, 6);
        sample.set(JAVA_SHORT, 12, (short) -7);
        sample.set(JAVA_LONG, 16, 1L << 40);
        DeviceBuffer<long[]> out = queue.upload(new long[4]);
        queue.launch(program.kernel("from_buffer"), ONE, queue.upload(words), out);
        Expect.same("a structure in a buffer", new long[] {5, 6, -7, 1L << 40}, queue.download(out));
        if (program.kernelNames().contains("by_value")) {
            Kernel kernel = program.kernel("by_value");
            queue.fill(out, 0);
            queue.launch(kernel, ONE, 10, sample, out);
            Expect.same("a structure by value", new long[] {15, 6, -7, 1L << 40}, queue.download(out));
            Expect.refused(
                    "a short structure",
                    ErrorCode.INVALID_ARGUMENT,
                    () -> kernel.bind(ONE, 10, sample.asSlice(1), out));
        }
        if (program.kernelNames().contains("two_arrays")) {
            DeviceBuffer<int[]> values = queue.upload(new int[] {1, 2, 3, 4});
            queue.launch(program.kernel("two_arrays"), Grid.of(4).withBlock(4), 16, 10, values, 16);
            Expect.same("two local arrays", new int[] {14, 13, 12, 11}, queue.download(values));
        }
    }

    /** A GPU reserves a kernel's stack for every work-item that it can hold, so it gets small tables. */
    private static void privateArrays(Fixture fixture) {
        DeviceInfo device = fixture.device().info();
        boolean cpu = device.type() == DeviceInfo.Type.CPU;
        int count = 256 * (cpu ? device.computeUnits() : 1);
        DeviceQueue queue = fixture.newQueue();
        DeviceBuffer<int[]> values =
                queue.upload(IntStream.range(0, count).map(i -> i % 100).toArray());
        Kernel kernel = fixture.load(Images.Source.NATIVE).kernel(cpu ? "large_tables" : "small_tables");
        queue.launch(kernel, Grid.of(count), values);
        Expect.same(
                "what the work-items looked up",
                IntStream.range(0, count).map(i -> i % 100 + i).toArray(),
                queue.download(values));
    }

    private static void floatMode(Fixture fixture) {
        Kernel kernel = fixture.load(Images.Source.NATIVE).kernel("careless");
        expectJavasMode("loading");
        DeviceQueue queue = fixture.newQueue();
        DeviceBuffer<int[]> runs = queue.upload(new int[1]);
        for (int i = 0; i < RUNS; i++) {
            queue.run(kernel, ONE, runs);
            expectJavasMode("running");
        }
        Expect.equal("the number of runs", RUNS, queue.download(runs)[0]);
    }

    private static void expectJavasMode(String what) {
        Expect.that(
                Double.doubleToRawLongBits(smallest * 2) == 2 && 1 + smallest == 1 && 1 - smallest == 1,
                what + " a kernel changed how Java rounds");
    }
}
