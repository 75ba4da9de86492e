package org.offload4j.itests.api;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.offload4j.ErrorCode.KERNEL_FAULT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Event;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.KernelSource;
import org.offload4j.MemoryKind;
import org.offload4j.Program;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.SystemProperty;
import org.offload4j.selftest.Result;
import org.offload4j.selftest.Suite;
import org.offload4j.testbackend.control.TestDriver;

/** Checked mode reports stray writes and only those, on a driver that has none of the optional operations. */
class CheckedModeIT extends WithTestBackend {
    private static final Grid ONE = Grid.of(1);

    private Program stray;

    @BeforeEach
    @Override
    void open() {
        try (var _ = SystemProperty.set("check", "on")) {
            super.open();
        }
        Stream.of("fill", "runNow", "writeNow", "readNow")
                .forEach(operation -> TestDriver.decline("DriverQueue." + operation));
        stray = device.compile(Checkout.kernel("stray.c"));
    }

    private void run(String kernel, Object... arguments) {
        queue.run(stray.kernel(kernel), ONE, arguments);
    }

    private DeviceBuffer<float[]> zeros(int length, MemoryKind kind) {
        var buffer = device.allocate(float[].class, length, kind);
        queue.fill(buffer, 0f);
        return buffer;
    }

    private DeviceBuffer<float[]> zeros(int length) {
        return zeros(length, MemoryKind.DEVICE);
    }

    @ParameterizedTest
    @EnumSource
    void anOverrunOrUnderrunIsNamedAndHarmsNoNeighbour(MemoryKind kind) {
        var before = zeros(64, kind);
        var canvas = zeros(64, kind);
        var after = zeros(64, kind);

        // Twice, because the first leaves the same values in the guard zone.
        for (int i = 0; i < 2; i++) {
            assertFails(
                    () -> run("paint", 0, 128, canvas),
                    KERNEL_FAULT,
                    "kernel paint failed its check on test:0: it wrote elements 64 to 127 (byte offset 256) of"
                            + " argument 3 (float *canvas), which has a length of 64");
        }
        assertFails(() -> run("paint", -1, 1, canvas), KERNEL_FAULT, "element -1 (byte offset -4)");
        assertFails(() -> run("paint", -1024, 1, canvas), KERNEL_FAULT, "element -1024", "beyond the guard zone");
        assertFails(() -> run("paint", 0, 64 + 1024, canvas), KERNEL_FAULT, "64 to 1087", "beyond the guard zone");

        run("paint", 0, 64, canvas);
        assertThat(queue.download(canvas)).containsOnly(42);
        assertThat(queue.download(before)).containsOnly(0);
        assertThat(queue.download(after)).containsOnly(0);
    }

    @Test
    void theZoneStartsAtTheVeryNextByteAndGrowsWithTheBuffer() {
        for (long length : new long[] {1, 255, 4097, 3 * MIB + 1}) {
            var bytes = device.allocate(length);
            run("clear_byte", length - 1, bytes);
            long reach = Math.clamp(length, 4096, 65_536);
            for (long at : new long[] {length, length + reach - 1, -1, -reach}) {
                assertFails(() -> run("clear_byte", at, bytes), KERNEL_FAULT, "element " + at + " (");
            }
        }
    }

    @Test
    void anOverrunIsSeenThoughItsValuesComeFromGuardZones() {
        assertFails(() -> run("add", 11, zeros(10), zeros(10)), KERNEL_FAULT, "element 10 ", "float *y");
        assertFails(() -> run("assign", 11, zeros(10), zeros(10)), KERNEL_FAULT, "element 10 ", "float *y");
    }

    @Test
    void theNextWaitReportsItAndOnlyTheGuiltyLaunchKeepsThrowing() {
        var canvas = zeros(8);
        Event guilty;
        Event innocent;
        try (var _ = new Hold(queue)) {
            guilty = queue.launch(stray.kernel("paint"), ONE, 8, 1, canvas);
            innocent = queue.launch(stray.kernel("paint"), ONE, 0, 8, canvas);
        }
        assertFails(() -> queue.download(canvas), KERNEL_FAULT, "element 8 ");
        assertFails(guilty::await, KERNEL_FAULT, "element 8 ");
        innocent.await();
        assertThat(queue.download(canvas)).containsOnly(42);
    }

    @Test
    void aBufferThatIsClosedBeforeItsLaunchHasRunIsStillChecked() {
        try (var canvas = zeros(8);
                var _ = new Hold(queue)) {
            queue.launch(stray.kernel("paint"), ONE, 8, 1, canvas);
        }
        assertFails(queue::finish, KERNEL_FAULT, "element 8 ");
    }

    @ParameterizedTest
    @EnumSource
    void aWriteBesideASliceOrToAConstArgumentIsNamed(MemoryKind kind) {
        var whole = zeros(100, kind);
        run("paint", 0, 10, whole.slice(20, 10));
        assertFails(() -> run("paint", 0, 11, whole.slice(20, 10)), KERNEL_FAULT, "element 10 ", "around that slice");
        assertFails(() -> run("paint", -2, 1, whole.slice(20, 10)), KERNEL_FAULT, "element -2 ", "around that slice");
        assertFails(() -> run("paint", 10, 1, whole.slice(90, 10)), KERNEL_FAULT, "element 10 ", "a length of 10");
        assertFails(
                () -> run("scribble", 3, whole.slice(50, 10)),
                KERNEL_FAULT,
                "element 3 (byte offset 12) of argument 2 (const float *input), which is const");
    }

    @Test
    void oneBufferMayBePassedTwice() {
        var x = queue.upload(new float[] {1, 2, 3, 4});
        run("add", 4, x, x);
        run("add", 2, x.slice(0, 2), x.slice(2, 2));
        run("add", 1, x, x.slice(1, 1));
        assertThat(queue.download(x)).containsExactly(2, 6, 8, 12);

        assertFails(
                () -> run("add", 2, x.slice(1, 2), x.slice(0, 1)),
                KERNEL_FAULT,
                "element 1 (byte offset 4) of argument 3 (float *y)",
                "element 0 (byte offset 0) of argument 2 (const float *x)");
    }

    @Test
    void othersMayWriteBesideASliceWhileItsKernelRuns() {
        Kernel meet = device.compile(KernelSource.text("meet.c", """
                    #include <offload.h>
                    OFFLOAD_KERNEL(meet, volatile int *step, const float *x, float *y) {
                        OFFLOAD_FOR(i, 1) {
                            for (*step = 1; *step != 2;) {}
                            y[0] = x[0] + 1;
                        }
                    }
                    """)).kernel("meet");
        var step = device.allocate(int[].class, 1, MemoryKind.PINNED);
        MemorySegment flag = step.segment();
        var x = zeros(2);
        var byQueue = zeros(2);
        var byHost = zeros(2, MemoryKind.SHARED);
        DeviceQueue other = device.newQueue();
        for (var y : List.of(byQueue, byHost)) {
            flag.set(JAVA_INT, 0, 0);
            queue.launch(meet, ONE, step, x, y.slice(0, 1));
            try {
                eventually(() -> flag.get(JAVA_INT, 0) == 1);
                other.fill(x.slice(1, 1), y == byHost ? 5f : 6f);
                if (y == byHost) {
                    y.segment().setAtIndex(JAVA_FLOAT, 1, 7);
                } else {
                    other.fill(y.slice(1, 1), 7f);
                }
                other.finish();
            } finally {
                flag.set(JAVA_INT, 0, 2);
            }
            assertThat(queue.download(y)).containsExactly(1, 7);
        }
        assertFails(() -> run("paint", 0, 2, byQueue.slice(0, 1)), KERNEL_FAULT, "element 1 ");
    }

    @Test
    void theHostMayChangeAVolatileConstArgument() {
        var buffer = device.allocate(int[].class, 1, MemoryKind.PINNED);
        var started = device.allocate(int[].class, 1, MemoryKind.PINNED);
        MemorySegment flag = buffer.segment().fill((byte) 0);
        Kernel poll = device.compile(KernelSource.text("poll.c", """
                    #include <offload.h>
                    OFFLOAD_KERNEL(poll, const volatile int *flag, volatile int *started) {
                        for (*started = 1; !*flag;) {}
                    }
                    """)).kernel("poll");
        Event polling = queue.launch(poll, ONE, buffer, started);
        eventually(() -> started.segment().get(JAVA_INT, 0) == 1);
        flag.set(JAVA_INT, 0, 1);
        buffer.close();
        assertThat(polling.await(Duration.ofMinutes(1))).isTrue();
    }

    @Test
    void wrappedSegmentsAndGlobalsAreCheckedOnlyAsConstArguments() {
        Program owner = device.compile(KernelSource.text("table.c", """
            #include <offload.h>
            OFFLOAD_GLOBAL float table[4];
            OFFLOAD_KERNEL(by_name, const float *same) { OFFLOAD_FOR(i, 1) table[0] = same[0] + 1; }
            """));
        var table = owner.global("table", float[].class);
        queue.run(owner.kernel("by_name"), ONE, table);
        assertThat(queue.download(table)).containsExactly(1, 0, 0, 0);
        assertFails(() -> run("scribble", 2, table), KERNEL_FAULT, "element 2 ", "is const");

        try (Arena arena = Arena.ofShared()) {
            MemorySegment all = arena.allocate(JAVA_FLOAT, 6);
            try (var wrapped = device.wrap(float[].class, all.asSlice(4, 16))) {
                assertFails(() -> run("scribble", 1, wrapped), KERNEL_FAULT, "element 1 ", "is const");
                run("add", 4, wrapped, wrapped);
            }
            assertThat(all.toArray(JAVA_FLOAT)).containsExactly(0, 0, 84, 0, 0, 0);
        }
    }

    @ParameterizedTest
    @EnumSource
    void freshMemoryIsNanOrMinusOneEvenIfItIsReused(MemoryKind kind) {
        try (var used = zeros(6, kind)) {
            assertThat(queue.download(used)).containsOnly(0);
        }
        var fresh = device.allocate(float[].class, 6, kind);
        assertThat(queue.download(fresh)).containsOnly(Float.NaN);
        assertThat(queue.download(fresh.as(double[].class))).containsOnly(Double.NaN);
        assertThat(queue.download(fresh.as(int[].class))).containsOnly(-1);
        assertThat(fresh.address() % 256).isZero();
    }

    @Test
    void aReloadKeepsAnUnreportedFaultAndTheGuardZones() {
        var canvas = zeros(8);
        queue.launch(stray.kernel("paint"), ONE, 0, 9, canvas);
        offload.backends().reload("test");
        assertFails(queue::finish, KERNEL_FAULT, "element 8 ");
        assertThat(queue.download(canvas)).containsOnly(42);
        run("paint", 0, 8, canvas);
        assertFails(() -> run("paint", -1, 1, canvas), KERNEL_FAULT, "element -1 ");
    }

    @Test
    void guardZonesCountAsReservedButNotAgainstAQuota() {
        close();
        try (var _ = SystemProperty.set("quota", "1K")) {
            open();
        }
        try (var all = zeros(256)) {
            assertFails(() -> run("scribble", 0, all), KERNEL_FAULT);
            assertThat(device.memory().liveBytes()).isEqualTo(1024);
            assertFails(() -> device.allocate(1), ErrorCode.OUT_OF_MEMORY, "quota");
        }
        queue.close();
        device.trim();
        assertThat(device.memory().reservedBytes()).isZero();
    }

    @Test
    void aHugeConstArgumentIsComparedAtItsEndsInBoundedMemory() {
        int length = (int) (80 * MIB / Float.BYTES);
        var huge = device.allocate(float[].class, length);
        var sum = zeros(1);
        for (int i = 0; i < 8; i++) {
            queue.launch(stray.kernel("assign"), ONE, 1, huge, sum);
        }
        assertFails(() -> run("scribble", length - 1, huge), KERNEL_FAULT, "element " + (length - 1));
        assertThat(device.memory().peakBytes()).isLessThan(512 * MIB);
    }

    @Test
    void theConformanceSuitePasses() {
        List<Result> results = new ArrayList<>();
        new Suite(offload, Duration.ofSeconds(60)).run("test:1", _ -> true, results::add);
        assertThat(results)
                .hasSameSizeAs(Suite.checkNames())
                .allMatch(result -> result.verdict() == Result.Verdict.PASS);
    }
}
