package org.offload4j.itests.api;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.Device;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.MemoryKind;
import org.offload4j.Offload;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.internal.LifecycleLog;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Job;
import org.offload4j.itests.support.SystemProperty;
import org.offload4j.testbackend.control.TestDriver;

/** Greedy owners, and calls from where a careful program would not make them. */
class AbuseIT {
    @Test
    void aQuotaCoversAnOwnerWithAllItsScopes() throws Exception {
        try (var _ = SystemProperty.set("quota", "1K, application=1M");
                Offload offload = Offload.open();
                var threads = Executors.newFixedThreadPool(4)) {
            List<Future<DeviceBuffer<byte[]>>> tries = threads.invokeAll(Collections.nCopies(
                    40, () -> offload.newScope().device("host").allocate(64 << 10)));

            var granted = tries.stream()
                    .filter(one -> one.state() == Future.State.SUCCESS)
                    .toList();
            assertThat(granted).hasSize(16);
            Device device = offload.device("host");
            assertThatThrownBy(() -> device.allocate(1))
                    .isInstanceOf(OutOfDeviceMemoryException.class)
                    .hasMessage(
                            "application has reached its quota on host:0: 1 bytes requested, 1048576 held, 1048576 allowed");
            granted.getFirst().get().close();
            assertThat(device.allocate(64 << 10).byteSize()).isEqualTo(64 << 10);
        }
    }

    @Test
    void aClosedBufferCountsUntilItsWorkHasEnded() throws Exception {
        try (var _ = SystemProperty.set("quota", "1M");
                Offload offload = Offload.open()) {
            Device device = offload.device("host");
            var flag = device.allocate(int[].class, 1, MemoryKind.PINNED);
            MemorySegment view = flag.segment().fill((byte) 0);
            DeviceQueue queue = device.newQueue();
            queue.launch(device.compile(Checkout.kernel("api.c")).kernel("hold"), Grid.of(1), flag);
            Future<DeviceBuffer<byte[]>> second;
            try (var first = device.allocate(600_000)) {
                queue.fill(first, 1);
                first.close();
                second = WithTestBackend.blocked(() -> device.allocate(600_000), thread -> {});
            } finally {
                view.set(JAVA_INT, 0, 1);
            }
            assertThat(second.get().byteSize()).isEqualTo(600_000);
        }
    }

    @Test
    void openingFromWithinTheLastCloseIsRefused() {
        List<Throwable> thrown = new CopyOnWriteArrayList<>();
        try (Offload offload = Offload.open();
                var _ = TestDriver.intercept("Plugin.deinit", call -> {
                    thrown.add(catchThrowable(Offload::open));
                    return call.proceed();
                })) {
            offload.backends().install(Checkout.jar("distribution/test-backend"));
            offload.close();
        }
        assertThat(thrown).singleElement().satisfies(e -> assertThat(e).hasMessageContaining("starting or stopping"));
    }

    @Test
    void aReloadWithoutRoomIsRefusedBeforeThePause() {
        try (var _ = SystemProperty.set("reload.memory", "1M");
                Offload offload = Offload.open()) {
            Job job = new Job(offload.device("host"));
            long position = LifecycleLog.position();

            WithTestBackend.assertFails(
                    () -> offload.backends().reload("host"),
                    ErrorCode.OUT_OF_MEMORY,
                    "no room to save",
                    "OFFLOAD_RELOAD_MEMORY");

            assertThat(LifecycleLog.since(position)).isEmpty();
            job.verify();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"close", "stop", "uninstall", "reload"})
    void aContinuationCanTakeItsOwnDeviceAway(String how) {
        try (Offload offload = Offload.open()) {
            Device device = offload.device("host");
            var flag = device.allocate(int[].class, 1, MemoryKind.PINNED);
            MemorySegment view = flag.segment().fill((byte) 0);
            DeviceQueue queue = device.newQueue();
            long position = LifecycleLog.position();
            var done = queue.launch(device.compile(Checkout.kernel("api.c")).kernel("hold"), Grid.of(1), flag)
                    .toCompletionStage()
                    .thenRun(() -> {
                        switch (how) {
                            case "close" -> offload.close();
                            case "stop" -> offload.backends().stop("host");
                            case "uninstall" -> offload.backends().uninstall("host");
                            default -> offload.backends().reload("host");
                        }
                    });

            view.set(JAVA_INT, 0, 1);

            done.toCompletableFuture().join();
            assertThat(LifecycleLog.since(position))
                    .filteredOn(entry -> entry.backend().equals("host"))
                    .extracting(LifecycleLog.Entry::step)
                    .contains(LifecycleLog.Step.PLUGIN_DEINITIALISED)
                    .doesNotContain(LifecycleLog.Step.QUARANTINED);
        }
    }
}
