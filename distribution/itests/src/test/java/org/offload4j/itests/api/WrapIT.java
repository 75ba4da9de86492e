package org.offload4j.itests.api;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.channels.FileChannel.MapMode.READ_ONLY;
import static java.nio.channels.FileChannel.MapMode.READ_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.offload4j.ErrorCode.INVALID_ARGUMENT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.BackendInfo;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceLostException;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.MemoryKind;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.itests.support.SystemProperty;
import org.offload4j.testbackend.control.TestDriver;

/** A user's segment is used in place, and its arena stays open for exactly as long as work may use it. */
@SuppressWarnings("MustBeClosedChecker") // When an arena can be closed is what they test.
class WrapIT extends WithTestBackend {
    private static final Grid ONE = Grid.of(1);

    @TempDir
    Path folder;

    private final Arena arena = Arena.ofShared();

    /** The kernel {@code hold} reads this until it is set. */
    private final MemorySegment flag = arena.allocate(JAVA_INT);

    @AfterEach
    void endKernel() {
        if (flag.scope().isAlive()) {
            flag.set(JAVA_INT, 0, 1);
        }
    }

    private void assertHeld() {
        assertThatIllegalStateException().isThrownBy(arena::close);
    }

    private static long holders() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("offload4j-arena"))
                .count();
    }

    private boolean tryToCloseArena() {
        try {
            arena.close();
            return true;
        } catch (IllegalStateException held) {
            return false;
        }
    }

    private void restartWith(String setting, Object value) {
        close();
        try (var _ = SystemProperty.set(setting, value)) {
            open();
        }
    }

    private Path fileOf(float... values) throws IOException {
        return Files.write(
                Files.createTempFile(folder, "floats", null),
                MemorySegment.ofArray(values).toArray(JAVA_BYTE));
    }

    @Test
    void aKernelReadsOneMappedFileAndWritesAnotherWithNoCopy() throws IOException {
        Path result = fileOf(10, 20, 30);
        try (FileChannel in = FileChannel.open(fileOf(1, 2, 3));
                FileChannel out = FileChannel.open(result, StandardOpenOption.READ, StandardOpenOption.WRITE);
                Arena mappings = Arena.ofShared();
                var x = device.wrap(float[].class, in.map(READ_ONLY, 0, in.size(), mappings));
                var y = device.wrap(float[].class, out.map(READ_WRITE, 0, out.size(), mappings))) {
            queue.launch(program.kernel("saxpy"), Grid.of(2), 2, 2f, x.slice(1, 2), y);

            assertThat(x.kind()).isEqualTo(MemoryKind.SHARED);
            assertThat(x.slice(2, 1).segment().get(JAVA_FLOAT, 0)).isEqualTo(3);
            assertThat(device.memory().reservedBytes()).isZero();
        }

        assertThat(result).hasSameBinaryContentAs(fileOf(14, 26, 30));
        assertThat(TestDriver.names()).doesNotContain("DriverQueue.copy", "DriverQueue.writeNow");
    }

    @Test
    void nothingWritesToAReadOnlyMappingEvenWithoutValidation() throws IOException {
        restartWith("disable.validation", true);
        try (FileChannel in = FileChannel.open(fileOf(1));
                var x = device.wrap(float[].class, in.map(READ_ONLY, 0, in.size(), arena))) {
            assertFails(() -> queue.run(program.kernel("saxpy"), ONE, 1, 2f, x, x), INVALID_ARGUMENT, "read-only");
            assertFails(() -> queue.fill(x.as(int[].class), 0), INVALID_ARGUMENT, "read-only");
            assertFails(() -> queue.upload(new float[1], x), INVALID_ARGUMENT, "read-only");
            assertThat(x.segment().isReadOnly()).isTrue();
        }
    }

    @Test
    void whatCannotBeUsedSafelyIsRefused() {
        Arena closed = Arena.ofShared();
        MemorySegment dead = closed.allocate(4);
        closed.close();
        MemorySegment bytes = arena.allocate(16, 8);
        assertFails(() -> device.wrap(byte[].class, dead), INVALID_ARGUMENT, "closed");
        assertFails(() -> device.wrap(byte[].class, MemorySegment.ofArray(new byte[4])), INVALID_ARGUMENT, "heap");
        assertFails(() -> device.wrap(int[].class, bytes.asSlice(2, 4)), INVALID_ARGUMENT, "multiple of 4");
        assertFails(() -> device.wrap(long[].class, bytes.asSlice(0, 12)), INVALID_ARGUMENT, "multiple of 8");
        try (Arena confined = Arena.ofConfined()) {
            assertFails(() -> device.wrap(byte[].class, confined.allocate(4)), INVALID_ARGUMENT, "Arena.ofShared()");
        }
        assertThat(TestDriver.count("DeviceDriver.reaches")).isZero();

        try (var first = device.wrap(byte[].class, bytes.asSlice(0, 8));
                var second = offload.device("test:1").wrap(byte[].class, bytes.asSlice(7))) {
            assertFails(() -> queue.copy(first, second), INVALID_ARGUMENT, "overlap");
            queue.copy(first, second.slice(1, 8));
        }
        try (var _ = TestDriver.decline("DeviceDriver.reaches")) {
            assertFails(() -> device.wrap(byte[].class, bytes), ErrorCode.UNSUPPORTED, "test:0", "upload");
        }
        arena.close();
    }

    @Test
    void oneThreadHoldsAnArenaUntilItsLastBufferIsClosed() {
        long before = holders();
        List<DeviceBuffer<byte[]>> buffers = Stream.of(0, 1, 4096)
                .map(bytes -> device.wrap(byte[].class, arena.allocate(bytes)))
                .toList();
        assertThat(holders()).isEqualTo(before + 1);

        for (DeviceBuffer<byte[]> buffer : buffers) {
            assertHeld();
            buffer.asReadOnly().close();
            assertThat(queue.download(buffer)).hasSize((int) buffer.length());
            buffer.close();
            buffer.close();
            assertFails(buffer::segment, ErrorCode.CLOSED);
        }

        assertThat(holders()).isEqualTo(before);
        arena.close();
    }

    @Test
    void aCloseOfTheArenaThatRacesTheWrapEitherWinsOrFails() {
        for (int round = 0; round < 100; round++) {
            Arena racing = Arena.ofShared();
            MemorySegment segment = racing.allocate(4);
            CompletableFuture<Boolean> closed =
                    CompletableFuture.runAsync(racing::close).handle((_, e) -> e == null);
            try (var _ = device.wrap(byte[].class, segment)) {
                assertThat(closed.join()).isFalse();
            } catch (OffloadException e) {
                assertThat(e).hasMessageContaining("arena is closed");
                assertThat(closed.join()).isTrue();
            }
        }
    }

    @Test
    void theBuffersCloseWaitsForItsKernel() throws Exception {
        var buffer = device.wrap(int[].class, flag);
        queue.launch(program.kernel("hold"), ONE, buffer);

        Future<?> close = blocked(
                () -> {
                    buffer.close();
                    return null;
                },
                _ -> assertHeld());
        flag.set(JAVA_INT, 0, 1);

        close.get();
        arena.close();
    }

    @Test
    void afterAnInterruptedCloseOrThatOfItsScopeTheArenaIsHeldUntilTheKernelsEnd() throws Exception {
        Offload scope = offload.newScope();
        var buffer = device.wrap(int[].class, flag);
        queue.launch(program.kernel("hold"), ONE, buffer);
        device.newQueue()
                .launch(program.kernel("hold"), ONE, scope.device("test:0").wrap(int[].class, flag));

        Future<Boolean> close = blocked(
                () -> {
                    buffer.close();
                    return Thread.interrupted();
                },
                Thread::interrupt);
        assertThat(close.get()).isTrue();
        scope.close();

        assertHeld();
        flag.set(JAVA_INT, 0, 1);
        eventually(this::tryToCloseArena);
    }

    @Test
    void anAutomaticArenaLivesAsLongAsTheBufferIsOpen() {
        MemorySegment segment = Arena.ofAuto().allocateFrom(JAVA_INT, 1, 2);
        Reference<MemorySegment.Scope> scope = new WeakReference<>(segment.scope());
        var buffer = device.wrap(int[].class, segment);
        segment = null;

        System.gc();
        assertThat(scope.refersTo(null)).isFalse();
        assertThat(queue.download(buffer)).containsExactly(1, 2);

        buffer.close();
        eventually(() -> {
            System.gc();
            return scope.refersTo(null);
        });
        assertThat(buffer.length()).isEqualTo(2);
    }

    @Test
    void itStaysInPlaceThroughAReloadUnlessTheNewCodeCannotReachIt() {
        MemorySegment segment = arena.allocateFrom(JAVA_FLOAT, 1);
        var x = device.wrap(float[].class, segment);
        var doubling = program.kernel("saxpy").bind(ONE, 1, 1f, x, x);
        assertThat(x.address()).isEqualTo(x.segment().address()).isEqualTo(segment.address());

        assertThat(offload.backends().reload("test").revoked()).isEmpty();
        queue.run(doubling);
        AtomicInteger asked = new AtomicInteger();
        TestDriver.intercept("DeviceDriver.reaches", call -> asked.incrementAndGet() > 1 && (boolean) call.proceed());
        assertFails(() -> offload.backends().reload("test"), ErrorCode.BACKEND_FAILURE, "in place");
        queue.run(doubling);

        assertThat(segment.get(JAVA_FLOAT, 0)).isEqualTo(4);
        assertHeld();
        x.close();
        arena.close();
    }

    @Test
    void theReloadOfALostDeviceLetsTheArenaGo() {
        var buffer = device.wrap(int[].class, flag);
        try (var _ = TestDriver.fail("DriverQueue.fill", new DeviceLostException("it fell off the bus"))) {
            assertFails(() -> queue.fill(buffer, 1), ErrorCode.DEVICE_LOST);
        }

        offload.backends().reload("test");

        arena.close();
        assertFails(() -> queue.download(buffer), ErrorCode.DEVICE_LOST);
        buffer.close();
    }

    @Test
    void aStopLetsTheArenaGoAlsoIfItIsThatOfAnotherDevicesBuffer() {
        var buffer = device.wrap(int[].class, flag);
        var pinned = device.allocate(int[].class, 1, MemoryKind.PINNED);
        offload.device("test:1").wrap(int[].class, pinned.segment());
        assertFails(pinned::close, ErrorCode.BUSY);

        offload.backends().stop("test");

        assertThat(TestDriver.count("Plugin.deinit")).isOne();
        arena.close();
        assertFails(buffer::segment, ErrorCode.DEVICE_REMOVED);
        buffer.close();
    }

    @Test
    void aQuarantineHoldsTheArenaUntilTheKernelEnds() {
        restartWith("drain.millis", 100);
        var buffer = device.wrap(int[].class, flag);
        queue.launch(program.kernel("hold"), ONE, buffer);

        offload.backends().stop("test");
        buffer.close();

        assertThat(offload.backends().list()).extracting(BackendInfo::state).contains(BackendInfo.State.QUARANTINED);
        assertHeld();
        flag.set(JAVA_INT, 0, 1);
        eventually(() -> TestDriver.count("Plugin.deinit") == 1);
        arena.close();
    }
}
