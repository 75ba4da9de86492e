package org.offload4j.itests.api;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.offload4j.itests.api.WithTestBackend.assertFails;

import org.junit.jupiter.api.Test;
import org.offload4j.Device;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Event;
import org.offload4j.Grid;
import org.offload4j.HeapSettings;
import org.offload4j.Kernel;
import org.offload4j.KernelFaultException;
import org.offload4j.KernelSource;
import org.offload4j.Launch;
import org.offload4j.MemoryKind;
import org.offload4j.Program;
import org.offload4j.itests.support.Checkout;
import org.offload4j.testbackend.control.TestDriver;

/** The heap's life, and where faults surface. The conformance suite covers allocation itself. */
class HeapIT extends WithTestBackend {
    private static final Grid ONE = Grid.of(1);

    private Program load(long heapBytes) {
        device.resetHeap(new HeapSettings(heapBytes, HeapSettings.Allocator.BUMP, true));
        return another();
    }

    private Program another() {
        return device.compile(Checkout.kernel("heap.c"));
    }

    private long take(Program from, long size) {
        try (var address = device.allocate(long[].class, 1)) {
            queue.launch(from.kernel("take"), ONE, size, address);
            return queue.download(address)[0];
        }
    }

    private Event overflow(Program from, DeviceQueue on, long size) {
        return on.launch(from.kernel("take"), ONE, size, device.allocate(long[].class, 1));
    }

    @Test
    void isReservedOnlyWhileAProgramThatUsesItIsLoaded() {
        assertThat(device.memory().heap().settings().bytes()).isEqualTo(512 * MIB);
        assertFails(this::another, ErrorCode.OUT_OF_MEMORY, "device heap", "LIBOMPTARGET_HEAP_SIZE");
        assertThat(device.memory().heap().reserved()).isFalse();
        Program first = load(64 * MIB);
        Program second = another();
        assertThat(device.memory().reservedBytes()).isBetween(64 * MIB, 70 * MIB);
        var address = queue.upload(new long[] {take(first, 24)});
        first.close();
        queue.launch(second.kernel("peek"), ONE, address);
        assertThat(queue.download(address)).containsExactly(24);
        second.close();
        device.trim();
        assertThat(device.memory().reservedBytes()).isLessThan(8 * MIB);
        assertThat(device.memory().heap().allocations()).isOne();
    }

    @Test
    void afterAResizeEveryProgramAndBoundLaunchUsesTheNewHeap() {
        Program first = load(4 * MIB);
        Program second = another();
        var address = device.allocate(long[].class, 1);
        Launch bound = first.kernel("take").bind(ONE, 5 * MIB, address);
        assertFails(
                () -> queue.run(bound),
                ErrorCode.KERNEL_FAULT,
                "kernel take",
                5 * MIB + " bytes",
                "heap of " + 4 * MIB);
        device.resetHeap(new HeapSettings(10 * MIB, HeapSettings.Allocator.BUMP, false));
        device.trim();
        queue.run(bound);
        assertThat(take(second, 5 * MIB)).isEqualTo(queue.download(address)[0] + 5 * MIB);
    }

    @Test
    void aResetNeedsNoSecondHeapAndAFailedResizeKeepsTheFirst() {
        Program user = load(200 * MIB);
        long first = take(user, 16);
        assertFails(
                () -> device.resetHeap(new HeapSettings(100 * MIB, HeapSettings.Allocator.BUMP, false)),
                ErrorCode.OUT_OF_MEMORY);
        assertThat(take(user, 16)).isEqualTo(first + 16);
        device.resetHeap();
        assertThat(take(user, 16)).isEqualTo(first);
    }

    @Test
    void cannotBeResetUnderAKernel() {
        Program user = load(MIB);
        var flag = device.allocate(int[].class, 1, MemoryKind.PINNED);
        flag.segment().set(JAVA_INT, 0, 0);
        Event held = queue.launch(user.kernel("hold"), ONE, flag);
        assertFails(device::resetHeap, ErrorCode.BUSY, "unfinished");
        flag.segment().set(JAVA_INT, 0, 1);
        held.await();
        device.resetHeap();
    }

    @Test
    void countsInSixtyFourBits() {
        Device host = offload.device("host");
        host.resetHeap(new HeapSettings(1L << 30, HeapSettings.Allocator.REUSING, true));
        Kernel churn = host.compile(
                        KernelSource.text(
                                "k.c",
                                "#include <offload.h>\nOFFLOAD_GRID_KERNEL(k) { for (int i = 0; i < 9; i++) free(malloc(1L << 29)); }"))
                .kernel("k");
        host.newQueue().run(churn, ONE);
        assertThat(host.memory().heap().totalBytes()).isEqualTo(9L << 29);
        host.resetHeap(new HeapSettings(0, HeapSettings.Allocator.BUMP, false));
    }

    @Test
    void aFaultBelongsToItsLaunchAndItsQueue() {
        Program user = load(MIB);
        DeviceQueue other = device.newTimedQueue();
        Event before = overflow(user, other, 16);
        Event first = overflow(user, other, 2 * MIB);
        Event second = overflow(user, other, 3 * MIB);
        queue.waitFor(second);
        assertThat(take(user, 16)).isPositive();
        assertThat(before.elapsed()).isPositive();
        assertFails(other::finish, ErrorCode.KERNEL_FAULT, 2 * MIB + " bytes");
        other.finish();
        assertFails(second::await, ErrorCode.KERNEL_FAULT, "did not run");
        assertFails(first::isDone, ErrorCode.KERNEL_FAULT, 2 * MIB + " bytes");
        assertThatThrownBy(first.toCompletionStage().toCompletableFuture()::join)
                .hasCauseInstanceOf(KernelFaultException.class);
        overflow(user, other, 4 * MIB);
        assertFails(other::close, ErrorCode.KERNEL_FAULT, 4 * MIB + " bytes");
        other.close();
    }

    @Test
    void noProgramsKernelRunsBehindAFaultUntilThatIsReported() {
        Program user = load(MIB);
        var address = queue.upload(new long[1]);
        var y = queue.upload(new float[] {1});
        queue.launch(user.kernel("take"), ONE, 2 * MIB, address);
        queue.launch(user.kernel("peek"), ONE, address);
        Event other = queue.launch(program.kernel("saxpy"), ONE, 1, 1f, y, y);
        assertFails(queue::finish, ErrorCode.KERNEL_FAULT, "kernel take stopped");
        assertFails(other::await, ErrorCode.KERNEL_FAULT, "kernel saxpy did not run");
        queue.launch(program.kernel("saxpy"), ONE, 1, 2f, y, y);
        assertThat(queue.download(y)).containsExactly(3);
    }

    @Test
    void launchesThatNoOneWaitsForTakeBoundedMemory() {
        Launch launch = load(MIB).kernel("take").bind(ONE, 2 * MIB, device.allocate(long[].class, 1));
        for (int i = 0; i < 5 * DeviceQueue.DEPTH; i++) {
            queue.launch(launch);
        }
        assertFails(queue::finish, ErrorCode.KERNEL_FAULT);
        assertThat(device.memory().peakBytes()).isLessThan(8 * MIB);
    }

    @Test
    void misusedBarriersAreFaultsAndSharedMemoryIsBounded() {
        Program user = load(MIB);
        assertFails(
                () -> queue.run(user.kernel("deep"), Grid.of(4).withBlock(4)),
                ErrorCode.KERNEL_FAULT,
                "bytes of local variables");
        assertFails(
                () -> queue.run(user.kernel("barrier_in_loop_kernel"), ONE),
                ErrorCode.KERNEL_FAULT,
                "only an OFFLOAD_GRID_KERNEL");
        assertFails(
                () -> user.kernel("deep").bind(ONE.withSharedBytes(1 << 20)),
                ErrorCode.INVALID_ARGUMENT,
                "65536 bytes of dynamic shared memory");
    }

    @Test
    void aProgramThatCannotFaultCostsNoCopy() {
        queue.launch(program.kernel("nothing"), ONE).await();
        assertThat(TestDriver.names()).doesNotContain("DriverQueue.copy", "DeviceDriver.allocate");
    }
}
