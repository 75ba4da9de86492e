package org.offload4j.itests.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.offload4j.itests.lifecycle.Waits.until;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.offload4j.Device;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.MemoryKind;
import org.offload4j.MemoryStats;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.Program;
import org.offload4j.ReloadOptions;
import org.offload4j.itests.support.Checkout;
import org.offload4j.testbackend.control.TestDriver;

/** Memory that a kernel or the JVM still uses stays where it is, although the call that should have ended the use failed. */
class UnfinishedUseIT extends LifecycleFixture {
    private static final int BYTES = 8 << 20;

    @Test
    void theHeapCannotBeResetUnderAKernelWhoseReadBackFailed() throws Exception {
        Device device = bundles.offload().device("test:0");
        Program program = device.compile(Checkout.kernel("hoard.c"));
        DeviceQueue queue = device.newQueue();
        var out = queue.upload(new int[1]);
        CompletableFuture<Boolean> readBack = new CompletableFuture<>();
        TestDriver.intercept("DriverQueue.copy", call -> {
            if (TestDriver.count("DriverQueue.launch") == 1 && readBack.complete(true)) {
                throw new InternalError("the copy was refused");
            }
            return call.proceed();
        });

        Throwable thrown = catchThrowable(() -> hold.launch(queue, program, out));

        assertThat(thrown).isInstanceOf(OffloadException.class).hasMessageContaining("the copy was refused");
        assertThatThrownBy(device::resetHeap)
                .isInstanceOfSatisfying(
                        OffloadException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.BUSY));
        hold.release();
        Waits.untilNotBusy(device::resetHeap);
        assertThat(hold.hasKernelEnded()).isTrue();
        assertThat(queue.download(out)).containsExactly(1);
    }

    @Test
    void aBufferWhoseSegmentIsInBlockingIoOutlivesItsScopeUntilTheIoEnds() throws Exception {
        Device device = bundles.offload().device("test:0");
        Offload scope = bundles.offload().newScope();
        MemorySegment segment = scope.device("test:0")
                .allocate(byte[].class, BYTES, MemoryKind.SHARED)
                .segment();
        Pipe pipe = Pipe.open();
        try (Pipe.SinkChannel sink = pipe.sink();
                Pipe.SourceChannel source = pipe.source()) {
            Future<Integer> read = startReading(source, segment);

            assertTypedIfAny(catchThrowable(scope::close));

            assertThat(heldBytes(device)).isGreaterThanOrEqualTo(BYTES);
            for (ReloadOptions options :
                    new ReloadOptions[] {ReloadOptions.DEFAULT, ReloadOptions.DEFAULT.withForce()}) {
                assertThatThrownBy(() -> backends().reload("test", options)).isInstanceOf(OffloadException.class);
            }
            assertThat(TestDriver.count("Plugin.deinit")).isZero();
            assertThat(TestDriver.calls())
                    .noneMatch(call -> call.name().equals("DeviceDriver.free")
                            && call.arguments().contains(MemoryKind.SHARED));

            sink.write(ByteBuffer.allocate(1));
            assertThat(read.get()).isOne();
        }

        until("the buffer has been freed", () -> heldBytes(device) == 0);
        assertThat(segment.scope().isAlive()).isFalse();
        assertThat(backends().reload("test").revoked()).isEmpty();
    }

    /** Returns once the reader is blocked in the system call, where the JVM keeps the segment's arena open. */
    private static Future<Integer> startReading(Pipe.SourceChannel source, MemorySegment into) {
        FutureTask<Integer> read = new FutureTask<>(() -> source.read(into.asByteBuffer()));
        Thread reader = Thread.ofPlatform().daemon().start(read);
        until(
                "the reader is blocked",
                () -> Stream.of(reader.getStackTrace())
                        .anyMatch(frame ->
                                frame.isNativeMethod() && frame.getMethodName().startsWith("read")));
        return read;
    }

    private static void assertTypedIfAny(Throwable thrown) {
        if (thrown != null) {
            assertThat(thrown).isInstanceOf(OffloadException.class);
        }
    }

    private static long heldBytes(Device device) {
        MemoryStats memory = device.memory();
        return memory.liveBytes() + memory.pendingBytes();
    }
}
