package org.offload4j.itests.api;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.offload4j.Device;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceLostException;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.MemoryKind;
import org.offload4j.MemoryStats;
import org.offload4j.Offload;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.itests.support.Checkout;
import org.offload4j.testbackend.control.TestDriver;

class MemoryIT extends WithTestBackend {
    private static long driverAllocations() {
        return TestDriver.count("DeviceDriver.allocate");
    }

    @Test
    void aPooledAllocationMakesNoDriverCall() {
        for (long size : new long[] {1, 4096, MIB, 24 * MIB}) {
            device.allocate(size).close();
            List<String> before = TestDriver.names();
            device.allocate(size).close();
            assertThat(TestDriver.names()).isEqualTo(before);
        }
    }

    @Test
    void aBlockIsReusedOnlyWhenEveryQueueIsPastIt() {
        DeviceQueue side = device.newQueue();
        var source = queue.upload(new float[] {1, 2, 3});
        var first = device.allocate(float[].class, 3);
        var second = device.allocate(float[].class, 3);
        try (Hold onMain = new Hold(queue);
                Hold onSide = new Hold(side)) {
            queue.copy(source, first);
            side.copy(source, second);
            source.close();
            onMain.release();
            queue.finish();
            assertThat(device.memory().pendingBytes()).isEqualTo(12);
            queue.upload(new float[] {7, 7, 7});
            onSide.release();
            assertThat(side.download(second)).containsExactly(1, 2, 3);
            assertThat(device.memory().pendingBytes()).isZero();
        }
    }

    @Test
    void aClosedBufferDoesNotWaitForWorkThatNeverUsedIt() {
        var buffer = queue.upload(new float[3]);
        try (var _ = new Hold(queue)) {
            buffer.close();
            assertThat(device.memory().pendingBytes()).isZero();
        }
    }

    @Test
    void pendingMemoryComesBackWithNoFurtherCall() {
        var large = device.allocate(200 * MIB);
        try (var _ = new Hold(queue)) {
            queue.fill(large.slice(0, 1), 0);
            large.close();
            assertThat(TestDriver.count("DeviceDriver.free")).isZero();
        }
        eventually(() -> TestDriver.count("DeviceDriver.free") == 1);
        eventually(() -> device.memory().pendingBytes() == 0);
    }

    @Test
    void outOfMemoryReleasesTheCacheAndRetries() {
        var kept = device.allocate(180 * MIB);
        List.of(device.allocate(12 * MIB), device.allocate(12 * MIB)).forEach(DeviceBuffer::close);
        assertThat(device.memory().cachedBytes()).isEqualTo(24 * MIB);

        assertThat(device.allocate(DEVICE_BYTES - kept.byteSize()).byteSize()).isEqualTo(76 * MIB);
    }

    @Test
    void outOfMemoryWaitsForPendingFrees() throws Exception {
        var large = device.allocate(200 * MIB);
        try (Hold hold = new Hold(queue)) {
            queue.fill(large.slice(0, 1), 0);
            large.close();
            var interrupted = blocked(() -> device.allocate(100 * MIB), Thread::interrupt);
            assertThatThrownBy(interrupted::get).hasMessageContaining("interrupted while waiting for memory");

            assertThat(blocked(() -> device.allocate(100 * MIB), thread -> hold.release())
                            .get()
                            .length())
                    .isEqualTo(100 * MIB);
        }
    }

    @Test
    void outOfMemoryReportsRequestedLiveAndCachedBytes() {
        device.allocate(200 * MIB);
        device.allocate(MIB);

        assertThatThrownBy(() -> device.allocate(100 * MIB))
                .isInstanceOf(OutOfDeviceMemoryException.class)
                .hasMessage(
                        "test:0 is out of device memory: %d bytes requested, %d live, %d cached",
                        100 * MIB, 201 * MIB, MIB);
        assertThat(device.allocate(50 * MIB).length()).isEqualTo(50 * MIB);
    }

    @Test
    void aLostDeviceIsNeverTakenForAFullOne() {
        var buffer = device.allocate(8 * MIB);
        device.allocate(8 * MIB).close();
        var failing = TestDriver.fail("DeviceDriver.allocate", new DeviceLostException("an illegal access"));
        long before = driverAllocations();

        assertThatThrownBy(() -> device.allocate(32 * MIB)).isInstanceOf(DeviceLostException.class);
        assertFails(() -> queue.fill(buffer, 0), ErrorCode.DEVICE_LOST, "test:0 is lost: an illegal access");
        assertFails(() -> device.allocate(8 * MIB), ErrorCode.DEVICE_LOST, "an illegal access");
        assertThat(driverAllocations()).isEqualTo(before + 1);
        assertThat(TestDriver.count("DeviceDriver.free")).isZero();
        buffer.close();
        queue.close();
        failing.close();
        assertThat(offload.device("test:1").newQueue().upload(new int[1]).length())
                .isOne();
    }

    @Test
    void theIdleCacheIsBoundedAndTrimEmptiesIt() {
        Stream.generate(() -> device.allocate(20 * MIB)).limit(10).toList().forEach(DeviceBuffer::close);
        MemoryStats cached = device.memory();
        assertThat(cached.cachedBytes()).isBetween(20 * MIB, DEVICE_BYTES / 4);
        assertThat(cached.peakBytes()).isEqualTo(200 * MIB);

        assertThat(device.trim()).isEqualTo(cached.cachedBytes());
        MemoryStats trimmed = device.memory();
        assertThat(trimmed.reservedBytes()).isZero();
        assertThat(trimmed.driverFrees()).isEqualTo(10);
        assertThat(trimmed.driverFreeBytes()).hasValue(cached.driverFreeBytes().orElseThrow() + cached.cachedBytes());
    }

    @Test
    void aScopeOwnsWhatWasMadeThroughIt() {
        var mine = queue.upload(new int[] {1});
        Offload scope = offload.newScope();
        Offload inner = scope.newScope();
        var theirs = scope.device("test").allocate(1000);
        inner.device("test").allocate(10);
        inner.device("test").allocate(20);
        scope.device("test").newQueue();
        scope.device("test").compile(Checkout.kernel("api.c"));
        assertThat(device.memory().owners())
                .containsExactly(
                        new MemoryStats.Owner("application/1", 1, 4, 4),
                        new MemoryStats.Owner("application/1/1", 1, 1000, 1000),
                        new MemoryStats.Owner("application/1/1/1", 2, 30, 30));

        scope.close();
        scope.close();

        assertThat(device.memory().liveBytes()).isEqualTo(4);
        assertThat(TestDriver.names()).containsOnlyOnce("DriverQueue.destroy", "DriverProgram.unload");
        assertThat(queue.download(mine)).containsExactly(1);
        assertFails(() -> queue.download(theirs), ErrorCode.CLOSED);
        assertFails(inner::devices, ErrorCode.CLOSED);
    }

    @ParameterizedTest
    @EnumSource(MemoryKind.class)
    void anEmptyBufferNeedsNoDriver(MemoryKind kind) {
        List<String> before = TestDriver.names();
        try (var empty = device.allocate(float[].class, 0, kind)) {
            queue.upload(new float[0], empty);
            queue.copy(empty, queue.upload(new float[0])).await();
            queue.fill(empty, 1).await();
            assertThat(queue.download(empty)).isEmpty();
        }
        assertThat(TestDriver.names()).isEqualTo(before);
    }

    @ParameterizedTest
    @EnumSource(names = {"PINNED", "SHARED"})
    void aSegmentCannotDangle(MemoryKind kind) {
        var buffer = device.allocate(int[].class, 4, kind);
        MemorySegment part = buffer.slice(2, 2).segment();
        queue.upload(new int[] {1, 2, 3, 4}, buffer);
        queue.finish();
        assertThat(part.toArray(JAVA_INT)).containsExactly(3, 4);
        assertThat(buffer.asReadOnly().segment().isReadOnly()).isTrue();
        MemorySegment revoked = device.allocate(int[].class, 1, kind).segment();

        buffer.close();
        assertThatThrownBy(() -> part.get(JAVA_INT, 0)).isInstanceOf(IllegalStateException.class);
        offload.backends().stop("test");
        assertThatThrownBy(() -> revoked.get(JAVA_INT, 0)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aBufferStaysOpenWhileInputIsBeingReadIntoIt() throws Exception {
        var buffer = device.allocate(byte[].class, 1, MemoryKind.SHARED);
        var pipe = java.nio.channels.Pipe.open();
        try (var source = pipe.source();
                var sink = pipe.sink()) {
            FutureTask<Integer> read =
                    new FutureTask<>(() -> source.read(buffer.segment().asByteBuffer()));
            Thread reader = Thread.ofPlatform().start(read);
            eventually(() -> Arrays.stream(reader.getStackTrace())
                    .anyMatch(frame -> frame.getMethodName().equals("read0")));
            assertFails(buffer::close, ErrorCode.BUSY, "in use");
            sink.write(ByteBuffer.wrap(new byte[] {42}));
            assertThat(read.get()).isOne();
        }
        assertThat(queue.download(buffer)).containsExactly(42);
    }

    @Test
    void sizesAndOffsetsWorkBeyondFourGibibytes() {
        Device host = offload.device("host");
        long size = (4L << 30) + 4096;
        org.junit.jupiter.api.Assumptions.assumeTrue(host.info().memoryBytes() > 3 * size, "too little memory");
        DeviceQueue hostQueue = host.newQueue();
        var bytes = host.allocate(size);
        var pinned = host.allocate(byte[].class, size, MemoryKind.PINNED);

        hostQueue.fill(bytes.as(short[].class), 0x0201);
        hostQueue.launch(host.compile(Checkout.kernel("api.c")).kernel("poke"), Grid.of(1), size - 2, 9, bytes);
        hostQueue.copy(bytes, pinned).await();
        assertThat(pinned.segment().asSlice(size - 4).toArray(JAVA_BYTE)).containsExactly(1, 2, 9, 2);
        pinned.segment().set(JAVA_BYTE, size - 1, (byte) 5);
        hostQueue.upload(pinned.segment(), bytes);

        assertThat(hostQueue.download(bytes.slice(size - 4, 4))).containsExactly(1, 2, 9, 5);
        assertThat(hostQueue.download(bytes.slice(1L << 31, 2))).containsExactly(1, 2);
        assertFails(() -> hostQueue.download(bytes), ErrorCode.INVALID_ARGUMENT, "do not fit in an array");
    }

    @Test
    void theFiguresIncludeAReleaseThatHasBegunInTheBackground() {
        TestDriver.intercept("DeviceDriver.free", call -> {
            Thread.sleep(50);
            return call.proceed();
        });
        var large = device.allocate(200 * MIB);
        try (var _ = new Hold(queue)) {
            queue.fill(large.slice(0, 1), 0);
            large.close();
        }
        eventually(() -> TestDriver.count("DeviceDriver.free") == 1);
        assertThat(device.memory().driverFrees()).isOne();
    }
}
