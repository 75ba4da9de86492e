package org.offload4j.itests.api;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.offload4j.ErrorCode.INVALID_ARGUMENT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.offload4j.DeviceLostException;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.KernelFaultException;
import org.offload4j.KernelSource;
import org.offload4j.MemoryKind;
import org.offload4j.Offload;
import org.offload4j.itests.support.SystemProperty;
import org.offload4j.testbackend.control.TestDriver;

/** Copies of parts of arrays, and downloads that complete later. */
class DownloadIT extends WithTestBackend {
    private static void assertEndsWith(CompletableFuture<?> download, ErrorCode code, String words) {
        assertThatThrownBy(download::join)
                .isInstanceOf(CompletionException.class)
                .cause()
                .hasMessageContaining(words)
                .hasFieldOrPropertyWithValue("code", code);
    }

    @Test
    void aPartOfAnArrayIsCopiedAndTheRestStays() {
        var longs = queue.upload(new long[] {1, 2, 3});
        long[] array = {10, 20, 30, 40, 50};
        queue.upload(array, 3, 2, longs);
        queue.upload(array, 5, 0, longs);
        queue.download(longs, array, 1);
        assertThat(array).containsExactly(10, 40, 50, 3, 50);

        var flags = queue.upload(new boolean[] {false, false});
        boolean[] booleans = {false, true, true, true, true};
        queue.upload(booleans, 1, 1, flags);
        queue.download(flags, booleans, 2);
        assertThat(booleans).containsExactly(false, true, true, false, true);
        assertThat(queue.downloadAsync(flags).join()).containsExactly(true, false);
    }

    @Test
    void badRangesAndSegmentsAreRefusedAtOnce() {
        var buffer = queue.upload(new int[] {1, 2});
        int[] array = new int[4];
        assertFails(() -> queue.upload(array, -1, 1, buffer), INVALID_ARGUMENT, "out of range");
        assertFails(() -> queue.upload(array, 1, -1, buffer), INVALID_ARGUMENT, "out of range");
        assertFails(() -> queue.upload(array, 3, 2, buffer), INVALID_ARGUMENT, "an array of 4");
        assertFails(() -> queue.upload(array, 0, 3, buffer), INVALID_ARGUMENT, "only 8");
        assertFails(() -> queue.upload(array, Integer.MAX_VALUE, 2, buffer), INVALID_ARGUMENT, "out of range");
        assertFails(() -> queue.download(buffer, array, 3), INVALID_ARGUMENT, "an array of 4");

        MemorySegment segment = MemorySegment.ofArray(array);
        assertFails(() -> queue.downloadAsync(buffer, segment.asSlice(9)), INVALID_ARGUMENT, "only 7");
        assertFails(() -> queue.downloadAsync(buffer, segment.asReadOnly()), INVALID_ARGUMENT, "read-only");
        try (Arena confined = Arena.ofConfined()) {
            assertFails(() -> queue.downloadAsync(buffer, confined.allocate(8)), INVALID_ARGUMENT, "Arena.ofShared()");
        }
        assertThat(queue.download(buffer)).containsExactly(1, 2);
        assertThat(device.memory().liveBuffers()).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void itNeitherWaitsNorSeesLaterWork(MemoryKind kind) {
        // More than one of the pieces in which the runtime copies.
        int[] content = new SplittableRandom(1).ints((1 << 20) + 3).toArray();
        var buffer = device.allocate(int[].class, content.length, kind);
        queue.upload(content, buffer);
        int[] part = new int[4];
        CompletableFuture<int[]> whole;
        CompletableFuture<Void> slice;
        CompletableFuture<int[]> empty;
        try (var _ = new Hold(queue)) {
            whole = queue.downloadAsync(buffer);
            slice = queue.downloadAsync(
                    buffer.slice(5, 2), MemorySegment.ofArray(part).asSlice(Integer.BYTES));
            empty = queue.downloadAsync(buffer.slice(0, 0));
            queue.fill(buffer, 0);
            buffer.close();
            assertThat(CompletableFuture.anyOf(whole, slice, empty)).isNotDone();
        }
        queue.close();

        assertThat(whole.join()).isEqualTo(content);
        assertThat(empty.join()).isEmpty();
        slice.join();
        assertThat(part).containsExactly(0, content[5], content[6], 0);
        assertThat(device.memory().liveBytes()).as("the flag of the hold").isEqualTo(Integer.BYTES);
    }

    @Test
    void aClosedArenaOrOwnerFailsItAndACancelledOneGivesItsMemoryBack() {
        var buffer = queue.upload(new int[] {1});
        CompletableFuture<Void> toClosedArena;
        CompletableFuture<int[]> ofClosedOwner;
        try (Hold hold = new Hold(queue);
                Arena arena = Arena.ofShared();
                Offload scope = offload.newScope()) {
            toClosedArena = queue.downloadAsync(buffer, arena.allocate(JAVA_INT));
            assertThat(queue.downloadAsync(buffer).cancel(true)).isTrue();
            DeviceQueue scoped = scope.device("test:0").newQueue();
            scoped.waitFor(hold.event);
            ofClosedOwner = scoped.downloadAsync(buffer);
        }

        assertEndsWith(toClosedArena, INVALID_ARGUMENT, "arena is closed");
        assertEndsWith(ofClosedOwner, ErrorCode.CLOSED, "owner");
        eventually(() -> device.memory().liveBuffers() == 2 && device.memory().pendingBytes() == 0);
    }

    @Test
    void everyDownloadBehindAFaultFailsWhicheverWaitComesFirst() {
        Kernel faulting = device.compile(KernelSource.text("faulting.c", """
                        #define OFFLOAD_ASSERTIONS
                        #include <offload.h>
                        OFFLOAD_KERNEL(faulting, int *x) { assert(!x); }
                        """)).kernel("faulting");
        var buffer = queue.upload(new int[] {1});
        CompletableFuture<int[]> before;
        CompletableFuture<int[]> first;
        CompletableFuture<int[]> second;
        try (var _ = new Hold(queue)) {
            before = queue.downloadAsync(buffer);
            queue.launch(faulting, Grid.of(1), buffer);
            first = queue.downloadAsync(buffer);
            second = queue.downloadAsync(buffer);
        }

        assertThat(before.join()).containsExactly(1);
        assertEndsWith(first, ErrorCode.KERNEL_FAULT, "!x");
        assertEndsWith(second, ErrorCode.KERNEL_FAULT, "!x");
        assertThat(queue.downloadAsync(buffer).join()).containsExactly(1);
        assertThatThrownBy(() -> {
                    queue.launch(faulting, Grid.of(1), buffer);
                    queue.run(faulting, Grid.of(0), buffer);
                })
                .as("the wait for an empty grid is a wait like any other")
                .isInstanceOf(KernelFaultException.class);
    }

    @Test
    void itSurvivesAReloadThatBeginsBeforeItEnds() throws Exception {
        var buffer = queue.upload(new int[] {1, 2});
        Hold hold = new Hold(queue);
        CompletableFuture<int[]> download = queue.downloadAsync(buffer);
        // Once the reload has paused the backend, only its own thread polls.
        Thread reloader = Thread.currentThread();
        TestDriver.intercept("DriverQueue.poll", call -> {
            if (Thread.currentThread() == reloader) {
                hold.release();
            }
            return call.proceed();
        });

        assertThat(offload.backends().reload("test").revoked()).isEmpty();

        assertThat(download.get()).containsExactly(1, 2);
    }

    @Test
    void aStopOrALossFailsIt() {
        close();
        try (var _ = SystemProperty.set("drain.millis", 100)) {
            open();
        }
        DeviceQueue other = offload.device("test:1").newQueue();
        var lost = other.upload(new int[1]);
        try (var _ = TestDriver.fail("DriverQueue.poll", new DeviceLostException("it fell off the bus"))) {
            assertEndsWith(other.downloadAsync(lost), ErrorCode.DEVICE_LOST, "fell off the bus");
        }

        var buffer = queue.upload(new int[1]);
        try (var _ = new Hold(queue)) {
            CompletableFuture<int[]> download = queue.downloadAsync(buffer);
            offload.backends().stop("test");
            assertEndsWith(download, ErrorCode.DEVICE_REMOVED, "test:0");
        }
        eventually(() -> TestDriver.count("Plugin.deinit") == 1);
    }
}
